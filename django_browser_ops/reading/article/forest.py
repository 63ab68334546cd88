"""Evaluate boosted decision trees on all the rows of a table at once, in plain Python.

A column is held as one long integer, with a 16-bit lane for each row. One integer operation then
compares or adds every row, so a tree costs a few operations for each node and none for each row.
"""

import struct
from collections.abc import Mapping, Sequence
from itertools import groupby
from math import exp
from operator import itemgetter
from typing import TypeAlias

SCALE = 256  # A leaf's value is in these parts of one unit of log odds.
MAX_SCORE = 0xFFFF  # The largest leaves of all trees must not add up to more than a lane holds.

_BATCH = 2048  # How many rows are evaluated at once, which bounds the memory.

Split: TypeAlias = tuple[int, int]  # A column, and the highest value that takes the low branch.
# A leaf's value, which is never negative, or a split with its low and its high branch
Tree: TypeAlias = "int | tuple[Split, Tree, Tree]"
# A tree in which each split is replaced by its place in the forest's list of splits
_Numbered: TypeAlias = "int | tuple[int, _Numbered, _Numbered]"


class Forest:
    """A classifier: the log odds of a row are the bias plus the row's leaf in each tree."""

    def __init__(self, *, bias: int, trees: Sequence[Tree]) -> None:
        self.bias = bias
        self.trees = trees
        splits = sorted({split for tree in trees for split in _splits_in(tree)})
        places = {split: place for place, split in enumerate(splits)}
        self._numbered = [_numbered(tree, places) for tree in trees]
        self._limits = {
            column: [limit for _, limit in same] for column, same in groupby(splits, itemgetter(0))
        }
        self._all_limits = {limit for _, limit in splits}

    def chance(self, row: bytes) -> float:
        """Return the probability of one row, which has one byte for each column."""
        score = 0
        for tree in self.trees:
            node = tree
            while not isinstance(node, int):
                (column, limit), low, high = node
                node = high if row[column] > limit else low
            score += node
        return self._probability(score)

    def chances(self, rows: Sequence[bytes]) -> list[float]:
        """Return what ``chance`` would for each row, in much less time."""
        batches = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
        return [self._probability(score) for batch in batches for score in self._scores(batch)]

    def _probability(self, score: int) -> float:
        return 1 / (1 + exp(-(score + self.bias) / SCALE))

    def _scores(self, rows: Sequence[bytes]) -> tuple[int, ...]:
        all_rows = int.from_bytes(b"\1\0" * len(rows), "little")
        high_rows = self._high_rows(rows, all_rows)
        total = 0
        pending = [(tree, all_rows) for tree in self._numbered]
        while pending:
            tree, reaching = pending.pop()
            while not isinstance(tree, int):
                split, low, high = tree
                above = reaching & high_rows[split]
                if not above:
                    tree = low
                elif above == reaching:
                    tree = high
                else:
                    pending.append((high, above))
                    tree, reaching = low, reaching ^ above
            total += reaching * tree
        return struct.unpack(f"<{len(rows)}H", total.to_bytes(2 * len(rows), "little"))

    def _high_rows(self, rows: Sequence[bytes], all_rows: int) -> list[int]:
        """Return for each split a one in the lanes of the rows that take its high branch."""
        cells, width, lanes = b"".join(rows), len(rows[0]), bytearray(2 * len(rows))
        # Adding one of these carries into a lane's ninth bit if its value is above the limit.
        carries = {limit: all_rows * (255 - limit) for limit in self._all_limits}
        found = []
        for column, limits in self._limits.items():
            lanes[::2] = cells[column::width]
            values = int.from_bytes(lanes, "little")
            found += [values and (values + carries[limit]) >> 8 & all_rows for limit in limits]
        return found


def _splits_in(tree: Tree) -> list[Split]:
    return [] if isinstance(tree, int) else [tree[0], *_splits_in(tree[1]), *_splits_in(tree[2])]


def _numbered(tree: Tree, places: Mapping[Split, int]) -> _Numbered:
    if isinstance(tree, int):
        return tree
    split, low, high = tree
    return places[split], _numbered(low, places), _numbered(high, places)
