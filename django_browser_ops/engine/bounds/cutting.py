"""Measure data, and shorten a list, a mapping or a text."""

import heapq
from bisect import bisect_right
from typing import Any

import regex

from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.values.canonical import canonical_json

# How far back a cut may move to reach the end of a line or a word.
REACH = 200

BARE_URL = regex.compile(r"(?:https?://|data:)\S+")


def size_of(value: Any) -> int:
    """Return the bytes that a value takes as canonical JSON."""
    return len(canonical_json(value))


def require_fit(data: Any, max_bytes: int) -> None:
    if (size := size_of(data)) > max_bytes:
        raise BudgetExhausted(
            f"The smallest form of the result takes {size:,} bytes; max_bytes is {max_bytes:,}."
        )


def drop_items(lists: list[tuple[list[Any], int]], excess: int) -> int:
    """Pop from whichever list is largest, each down to its minimum. Return the excess left."""
    heap = [(-size_of(items), index) for index, (items, _) in enumerate(lists)]
    heapq.heapify(heap)
    while heap and excess > 0:
        rank, index = heapq.heappop(heap)
        items, minimum = lists[index]
        if len(items) > minimum:
            saved = size_of(items.pop()) + bool(items)
            excess -= saved
            heapq.heappush(heap, (rank + saved, index))
    return excess


def drop_entries(entries: list[tuple[dict[str, Any], str]], excess: int) -> None:
    """Delete entries until ``excess`` bytes are saved, largest first so that fewest are lost."""
    for owner, key in sorted(entries, key=lambda entry: -size_of(entry[0][entry[1]])):
        if excess > 0:
            excess -= size_of(key) + 1 + size_of(owner.pop(key)) + bool(owner)


def clean_end(text: str, max_bytes: int) -> int:
    """Return where to cut: after a line, else a word, else a whole character."""
    lengths = range(1, min(len(text), max_bytes) + 1)
    end = bisect_right(lengths, max_bytes, key=lambda length: size_of(text[:length]))
    if end == len(text):
        return end
    start = max(end - REACH, 0)
    for gap, earliest in (("\n", max(start, end * 3 // 4)), (" ", start), ("\n", start)):
        if (found := text.rfind(gap, earliest, end + 1)) > 0:
            return found
    # Some scripts have no spaces. An accent or an emoji may span several code points.
    return max(int(one.start()) for one in regex.finditer(r"\X", text, pos=start, endpos=end + 1))
