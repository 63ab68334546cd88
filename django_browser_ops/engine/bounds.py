"""Cut result data down to its byte budget, at places where it still makes sense."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import regex

from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.reading.extraction.shapes import Shape, shapes_of, type_of
from django_browser_ops.values.canonical import canonical_json
from django_browser_ops.values.pointers import follow_pointer

# Up to this many characters, a string is worth more whole than an optional property is.
SHORT_STRING = 80
# How far back a cut may move to reach the end of a line or a word.
REACH = 200

_LINK_SYNTAX = regex.compile(r"\\.|!?\[|\]\(|[\]()]|\n\n")
_URL = regex.compile(r"(?:https?://|data:)\S+")
_FIXED_FORM = ("enum", "const", "pattern", "format")


def fit_inspection(data: dict[str, Any], max_bytes: int) -> tuple[dict[str, Any], bool]:
    """Return the data within ``max_bytes``, and whether anything was cut."""
    excess = _size(data) - max_bytes
    if excess <= 0:
        return data, False
    data = deepcopy(data)
    _drop_items([(data[key], 0) for key in ("actions", "links") if data.get(key)], excess)
    # A bloated title or metadata must not crowd out the text, so each first gets a share.
    share = max_bytes // 4
    steps = [("metadata", share), ("title", share), ("markdown", 0), ("metadata", 0), ("title", 0)]
    for key, floor in steps:
        if data.get(key) and (excess := _size(data) - max_bytes) > 0:
            data[key] = _shrink(data[key], max(floor, _size(data[key]) - excess))
    for key in sorted(data, key=lambda key: key in ("title", "markdown")):
        if _size(data) > max_bytes:
            del data[key]
    _require_fit(data, max_bytes)
    return data, True


def fit_extraction(
    data: Any, evidence: dict[str, Any], schema: Mapping[str, Any], max_bytes: int
) -> tuple[Any, dict[str, Any], bool]:
    """Return data that fits and still suits its schema, its evidence, and whether it was cut."""
    if _size(data) <= max_bytes:
        return data, evidence, False
    root = _Slot([deepcopy(data)], 0, shapes_of(dict(schema)))
    for step in (_trim_lists, _shorten_long_strings, _drop_optional, _shorten_all_strings):
        if (excess := _size(root.value) - max_bytes) > 0:
            step(root, excess)
    _require_fit(root.value, max_bytes)
    kept = {pointer: entry for pointer, entry in evidence.items() if _holds(root.value, pointer)}
    return root.value, kept, True


def _size(value: Any) -> int:
    return len(canonical_json(value))


def _require_fit(data: Any, max_bytes: int) -> None:
    if (size := _size(data)) > max_bytes:
        raise BudgetExhausted(
            f"The smallest form of the result takes {size:,} bytes; max_bytes is {max_bytes:,}."
        )


def _holds(data: Any, pointer: str) -> bool:
    try:
        follow_pointer(data, pointer)
    except LookupError:
        return False
    return True


def _drop_items(lists: list[tuple[list[Any], int]], excess: int) -> int:
    """Pop from whichever list is largest, each down to its minimum. Return the excess left."""
    heap = [(-_size(items), index) for index, (items, _) in enumerate(lists)]
    heapq.heapify(heap)
    while heap and excess > 0:
        rank, index = heapq.heappop(heap)
        items, minimum = lists[index]
        if len(items) > minimum:
            saved = _size(items.pop()) + bool(items)
            excess -= saved
            heapq.heappush(heap, (rank + saved, index))
    return excess


def _drop_entries(entries: list[tuple[dict[str, Any], str]], excess: int) -> None:
    """Delete the largest first, which loses the fewest."""
    for owner, key in sorted(entries, key=lambda entry: -_size(entry[0][entry[1]])):
        if excess > 0:
            excess -= _size(key) + 1 + _size(owner.pop(key)) + bool(owner)


def _shrink(value: Any, max_bytes: int) -> Any:
    if isinstance(value, str):
        return _cut_markdown(value, max_bytes)
    _drop_entries([(value, key) for key in value], _size(value) - max_bytes)
    return value


def _cut_markdown(text: str, max_bytes: int) -> str:
    end = _clean_end(text, max_bytes)
    return text if end == len(text) else text[: _before_link(text, end)].rstrip()


def _clean_end(text: str, max_bytes: int) -> int:
    """Return where to cut: after a line, else a word, else a whole character."""
    lengths = range(1, min(len(text), max_bytes) + 1)
    end = bisect_right(lengths, max_bytes, key=lambda length: _size(text[:length]))
    if end == len(text):
        return end
    start = max(end - REACH, 0)
    for gap, earliest in (("\n", max(start, end * 3 // 4)), (" ", start), ("\n", start)):
        if (found := text.rfind(gap, earliest, end + 1)) > 0:
            return found
    # Some scripts have no spaces. An accent or an emoji may span several code points.
    return max(int(one.start()) for one in regex.finditer(r"\X", text, pos=start, endpos=end + 1))


def _before_link(text: str, end: int) -> int:
    """Move a cut that falls inside a link, an image or a bare URL to just before it."""
    for url in _URL.finditer(text, endpos=end + 1):
        if url.end() > end:
            end = url.start()
    labels: list[int] = []
    start, depth, cut = 0, 0, end
    for token in _LINK_SYNTAX.finditer(text):
        if token.start() >= end and not labels and not depth:
            break
        if token[0] == "\n\n":
            labels, depth = [], 0
        elif depth:
            depth += token[0].endswith("(") and token[0] != "\\("
            depth -= token[0] == ")"
            if not depth and token.end() > end:
                cut = min(cut, start)
        elif token[0] in ("[", "!["):
            labels.append(token.start())
        elif token[0] in ("]", "](") and labels:
            start, depth = labels.pop(), int(token[0] == "](")
    return cut


@dataclass(frozen=True, slots=True)
class _Slot:
    """A place in extracted data, with the shapes that its schema allows there."""

    owner: Any
    key: str | int
    allowed: list[Shape]
    optional: bool = False

    @property
    def value(self) -> Any:
        return self.owner[self.key]

    @property
    def shapes(self) -> list[Shape]:
        return [shape for shape in self.allowed if shape.type == type_of(self.value)]

    def minimum(self, keyword: str) -> int:
        return max((int(shape.keywords.get(keyword, 0)) for shape in self.shapes), default=0)

    def children(self) -> Iterator["_Slot"]:
        value, shapes = self.value, self.shapes
        if isinstance(value, list):
            for index in range(len(value)):
                yield _Slot(value, index, [one for shape in shapes for one in shape.item(index)])
        elif isinstance(value, dict):
            for key in value:
                allowed = [one for shape in shapes for one in shape.properties.get(key, ())]
                yield _Slot(value, key, allowed, all(key not in one.required for one in shapes))

    def walk(self) -> Iterator["_Slot"]:
        yield self
        for child in self.children():
            yield from child.walk()

    def outer_lists(self) -> Iterator["_Slot"]:
        if isinstance(self.value, list):
            yield self
        else:
            for child in self.children():
                yield from child.outer_lists()


def _trim_lists(root: _Slot, excess: int) -> None:
    """Outer lists go first, so that the items which stay are whole."""
    level = list(root.outer_lists())
    while level and excess > 0:
        excess = _drop_items([(slot.value, slot.minimum("minItems")) for slot in level], excess)
        level = [one for slot in level for item in slot.children() for one in item.outer_lists()]


def _shorten_long_strings(root: _Slot, excess: int) -> None:
    _shorten_strings(root, excess, SHORT_STRING)


def _shorten_all_strings(root: _Slot, excess: int) -> None:
    _shorten_strings(root, excess, 0)


def _shorten_strings(root: _Slot, excess: int, keep: int) -> None:
    """Cut the longest strings to one common size, the largest that saves enough."""
    slots = [slot for slot in root.walk() if _is_prose(slot)]
    floors = [max(keep, slot.minimum("minLength")) for slot in slots]
    sizes = [(_size(s.value), _size(s.value[:n])) for s, n in zip(slots, floors, strict=True)]

    def saves_too_little(cap: int) -> bool:
        return sum(max(size - max(cap, least), 0) for size, least in sizes) < excess

    largest = max((size for size, _ in sizes), default=0)
    cap = bisect_right(range(1, largest + 1), False, key=saves_too_little)
    for slot, floor in zip(slots, floors, strict=True):
        slot.owner[slot.key] = slot.value[: max(floor, _clean_end(slot.value, cap))]


def _is_prose(slot: _Slot) -> bool:
    """Half a URL, date or code is not a shorter value but a wrong one."""
    return (
        isinstance(slot.value, str)
        and not _URL.fullmatch(slot.value)
        and not any(key in shape.keywords for shape in slot.shapes for key in _FIXED_FORM)
    )


def _drop_optional(root: _Slot, excess: int) -> None:
    """Inner properties go first: their owner may then fit, and none is counted twice."""
    levels = [[root]]
    while children := [child for slot in levels[-1] for child in slot.children()]:
        levels.append(children)
    target = _size(root.value) - excess
    for level in reversed(levels):
        entries = [(slot.owner, str(slot.key)) for slot in level if slot.optional]
        _drop_entries(entries, _size(root.value) - target)
