"""Matching the lines or words of two texts, in time that grows about as the texts do."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from difflib import Match, SequenceMatcher

MAX_PAIRS = 2_500
"""The largest product of two lengths that is left to ``difflib``, whose time grows by that."""
MAX_DEPTH = 6
RUNS = (1, 4, 16)
"""Where no single entry is unique, a run of several may be."""


class PatienceMatcher(SequenceMatcher[str]):
    """A ``SequenceMatcher`` that first pairs what occurs once in each text ("patience diff")."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__(autojunk=False)
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[Match]:
        blocks: list[list[int]] = []
        for i, j in _pairs(self._old, self._new, MAX_DEPTH):
            if blocks and (i - blocks[-1][2], j - blocks[-1][2]) == tuple(blocks[-1][:2]):
                blocks[-1][2] += 1
            else:
                blocks.append([i, j, 1])
        return [Match(*each) for each in (*blocks, [len(self._old), len(self._new), 0])]


def _pairs(old: Sequence[str], new: Sequence[str], depth: int) -> list[tuple[int, int]]:
    """Return the indexes of the entries that match, in order."""
    head, tail, shorter = 0, 0, min(len(old), len(new))
    while head < shorter and old[head] == new[head]:
        head += 1
    while head + tail < shorter and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    old_end, new_end = len(old) - tail, len(new) - tail
    middle = _middle_pairs(old[head:old_end], new[head:new_end], depth)
    return [
        *((n, n) for n in range(head)),
        *((head + i, head + j) for i, j in middle),
        *((old_end + n, new_end + n) for n in range(tail)),
    ]


def _middle_pairs(old: Sequence[str], new: Sequence[str], depth: int) -> list[tuple[int, int]]:
    if not (old and new):
        return []
    if len(old) * len(new) <= MAX_PAIRS:
        blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
        return [(i + n, j + n) for i, j, size in blocks for n in range(size)]
    anchors = next(filter(None, (_anchors(old, new, run) for run in RUNS)), []) if depth else []
    if not anchors:
        return [(n, n) for n in range(min(len(old), len(new))) if old[n] == new[n]]
    pairs, left, right = [], 0, 0
    for i, j in (*anchors, (len(old), len(new))):
        pairs += [(left + a, right + b) for a, b in _pairs(old[left:i], new[right:j], depth - 1)]
        pairs.append((i, j))
        left, right = i + 1, j + 1
    return pairs[:-1]


def _anchors(old: Sequence[str], new: Sequence[str], run: int) -> list[tuple[int, int]]:
    """Return the longest series of unique runs that both texts have in the same order."""
    places = _unique_places(new, run)
    shared = [(i, places[each]) for each, i in _unique_places(old, run).items() if each in places]
    ends: list[int] = []
    lengths = []
    for _, j in shared:
        lengths.append(length := bisect_left(ends, j))
        ends[length : length + 1] = [j]
    series: list[tuple[int, int]] = []
    for pair, length in zip(reversed(shared), reversed(lengths), strict=True):
        if length == len(ends) - len(series) - 1:
            series.append(pair)
    return series[::-1]


def _unique_places(entries: Sequence[str], run: int) -> dict[tuple[str, ...], int]:
    runs = [tuple(entries[start : start + run]) for start in range(len(entries))]
    counts = Counter(runs)
    return {each: start for start, each in enumerate(runs) if counts[each] == 1}
