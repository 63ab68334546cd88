"""Evaluate boosted decision trees on all the rows of a table at once, in plain Python.

A column is held as one long integer, with a 16-bit lane for each row. One integer operation then
compares or adds every row, so a tree costs a few operations for each node and none for each row.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp
from typing import TypeAlias

SCALE = 256  # A leaf's value is in these parts of one unit of log odds.
MAX_SCORE = 0xFFFF  # The largest leaves of all trees must not add up to more than a lane holds.

_BATCH = 2048  # How many rows are evaluated at once, which bounds the memory.

Split: TypeAlias = tuple[int, int]  # A column, and the highest value that takes the low branch.
# A leaf's value, which is never negative, or a split with its low and its high branch
Tree: TypeAlias = "int | tuple[Split, Tree, Tree]"


@dataclass(frozen=True, slots=True, kw_only=True)
class Forest:
    """A classifier: the log odds of a row are the bias plus the row's leaf in each tree."""

    bias: int
    trees: Sequence[Tree]

    def chances(self, rows: Sequence[bytes]) -> list[float]:
        """Return the probability of each row, which has one byte for each column."""
        batches = (rows[start : start + _BATCH] for start in range(0, len(rows), _BATCH))
        return [chance for batch in batches for chance in self._chances(batch)]

    def _chances(self, rows: Sequence[bytes]) -> list[float]:
        table = _Table(rows)
        total = 0
        pending = [(tree, table.all_rows) for tree in self.trees]
        while pending:
            tree, reaching = pending.pop()
            while not isinstance(tree, int):
                split, low, high = tree
                above = reaching & table[split]
                if above == reaching:
                    tree = high
                    continue
                if above:
                    pending.append((high, above))
                    reaching ^= above
                tree = low
            total += reaching * tree
        scores = struct.unpack(f"<{len(rows)}H", total.to_bytes(2 * len(rows), "little"))
        return [1 / (1 + exp(-(score + self.bias) / SCALE)) for score in scores]


class _Table(dict[Split, int]):
    """For each split, an integer with a one in the lanes of the rows that take the high branch."""

    def __init__(self, rows: Sequence[bytes]) -> None:
        self.all_rows = int.from_bytes(b"\1\0" * len(rows), "little")
        self._cells = b"".join(rows)
        self._width = len(rows[0])
        self._lanes = bytearray(2 * len(rows))
        self._columns: dict[int, int] = {}

    def __missing__(self, split: Split) -> int:
        column, limit = split
        if column not in self._columns:
            self._lanes[::2] = self._cells[column :: self._width]
            self._columns[column] = int.from_bytes(self._lanes, "little")
        # The addition carries into a lane's ninth bit only if the value is above the limit.
        carried = self._columns[column] + self.all_rows * (255 - limit)
        self[split] = high = (carried >> 8) & self.all_rows
        return high
