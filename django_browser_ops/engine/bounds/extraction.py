"""Fit extracted data, in such a way that it still suits its schema."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from django_browser_ops.engine.bounds.cutting import (
    BARE_URL,
    clean_end,
    drop_entries,
    drop_items,
    require_fit,
    size_of,
)
from django_browser_ops.reading.extraction.shapes import Shape, shapes_of, type_of
from django_browser_ops.schemas.pointers import follow_pointer
from django_browser_ops.schemas.pydantic_rules import RULES

# Optional properties are dropped before any string is cut below this many characters.
SHORT_STRING = 80

_FIXED_FORM = ("enum", "const", "pattern", "format", RULES)


def fit_extraction(
    data: Any, evidence: dict[str, Any], schema: Mapping[str, Any], max_bytes: int
) -> tuple[Any, dict[str, Any], bool]:
    """Return data that fits and still suits its schema, its evidence, and whether it was cut."""
    if size_of(data) <= max_bytes:
        return data, evidence, False
    root = _Place([deepcopy(data)], 0, shapes_of(dict(schema)))
    for shrink in (_trim_lists, _shorten_long_strings, _drop_optional, _shorten_all_strings):
        if (excess := size_of(root.value) - max_bytes) > 0:
            shrink(root, excess)
    require_fit(root.value, max_bytes)
    kept = {pointer: entry for pointer, entry in evidence.items() if _holds(root.value, pointer)}
    return root.value, kept, True


def _holds(data: Any, pointer: str) -> bool:
    try:
        follow_pointer(data, pointer)
    except LookupError:
        return False
    return True


@dataclass(frozen=True, slots=True)
class _Place:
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

    def children(self) -> Iterator["_Place"]:
        value, shapes = self.value, self.shapes
        if isinstance(value, list):
            for index in range(len(value)):
                yield _Place(value, index, [one for shape in shapes for one in shape.item(index)])
        elif isinstance(value, dict):
            for key in value:
                allowed = [one for shape in shapes for one in shape.properties.get(key, ())]
                yield _Place(value, key, allowed, all(key not in one.required for one in shapes))

    def walk(self) -> Iterator["_Place"]:
        yield self
        for child in self.children():
            yield from child.walk()

    def outer_lists(self) -> Iterator["_Place"]:
        if isinstance(self.value, list):
            yield self
        else:
            for child in self.children():
                yield from child.outer_lists()


def _trim_lists(root: _Place, excess: int) -> None:
    """Drop list items, from outer lists first so that the items which stay are whole."""
    level = list(root.outer_lists())
    while level:
        excess = drop_items([(place.value, place.minimum("minItems")) for place in level], excess)
        if excess <= 0:
            return
        level = [one for place in level for item in place.children() for one in item.outer_lists()]


def _shorten_long_strings(root: _Place, excess: int) -> None:
    _shorten_strings(root, excess, SHORT_STRING)


def _shorten_all_strings(root: _Place, excess: int) -> None:
    _shorten_strings(root, excess, 0)


def _shorten_strings(root: _Place, excess: int, keep: int) -> None:
    """Cut the longest strings to one common size, the largest that saves enough."""
    places = [place for place in root.walk() if _is_prose(place)]
    floors = [max(keep, place.minimum("minLength")) for place in places]
    sizes = [(size_of(s.value), size_of(s.value[:n])) for s, n in zip(places, floors, strict=True)]

    def saves_too_little(cap: int) -> bool:
        return sum(max(size - max(cap, least), 0) for size, least in sizes) < excess

    largest = max((size for size, _ in sizes), default=0)
    cap = bisect_right(range(1, largest + 1), False, key=saves_too_little)
    for place, floor in zip(places, floors, strict=True):
        place.owner[place.key] = place.value[: max(floor, clean_end(place.value, cap))]


def _is_prose(place: _Place) -> bool:
    """Return whether a value is text that may be cut. Half a URL, date or code would be wrong."""
    return (
        isinstance(place.value, str)
        and not BARE_URL.fullmatch(place.value)
        and not any(key in shape.keywords for shape in place.shapes for key in _FIXED_FORM)
    )


def _drop_optional(root: _Place, excess: int) -> None:
    """Drop optional properties, innermost first, so that no bytes are counted twice."""
    levels = [[root]]
    while children := [child for place in levels[-1] for child in place.children()]:
        levels.append(children)
    target = size_of(root.value) - excess
    for level in reversed(levels):
        entries = [(place.owner, str(place.key)) for place in level if place.optional]
        drop_entries(entries, size_of(root.value) - target)
