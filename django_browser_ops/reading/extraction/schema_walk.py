"""Walks down a schema and asks the sources for each field."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django_browser_ops.errors import SchemaMismatch
from django_browser_ops.reading.extraction.meaning.interpretation import interpret
from django_browser_ops.reading.extraction.parsing.scalars import read_scalar
from django_browser_ops.reading.extraction.places import Place
from django_browser_ops.reading.extraction.prices.raised_digits import with_raised_digits_apart
from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.extraction.source import Reading, Source
from django_browser_ops.reading.extraction.sources.selectors import SelectorSource
from django_browser_ops.reading.extraction.unmatched import Matches
from django_browser_ops.reading.snapshot import Element
from django_browser_ops.schemas.pydantic_rules import RULES
from django_browser_ops.values.canonical import canonical_json
from django_browser_ops.values.result import MAX_QUOTE
from django_browser_ops.values.text import storable

# Lists stop growing past either limit. Matches can nest, so even a small page can reach them.
MAX_LOOKUPS = 100_000
MAX_CHARACTERS = 20_000_000

_RELATIVE_URL = re.compile(r"\.{0,2}/\S+")


@dataclass(frozen=True, slots=True)
class Found:
    """A value with its evidence. They are kept together so that dropping one drops the other."""

    value: Any
    readings: list[tuple[str, str, Reading]]


@dataclass(frozen=True, slots=True)
class _Located:
    """The elements of an object or of a list's items, and the source that found them."""

    finder: Source
    scopes: Sequence[Element]


class Walk:
    """One pass over a schema, which fills it from the sources within the limits on its work."""

    def __init__(
        self, selectors: SelectorSource, others: Sequence[Source], locale: str, *, lenient: bool
    ) -> None:
        self.lenient = lenient
        self.unread: list[str] = []
        self.matches = Matches()
        self.selectors = selectors
        self.sources: list[Source] = [selectors, *others]
        self.locale = locale
        self.lookups = 0
        self.characters = 0
        self.truncated = False

    def fill(self, shapes: list[Shape], place: Place, *, required: bool) -> Found | None:
        """Return the value of the first shape that the page can fill."""
        self.lookups += 1
        needed = required and not any(shape.type == "null" for shape in shapes)
        partial, mismatch = None, None
        for shape in _candidates(shapes):
            try:
                found = self._fill_shape(shape, place)
            except SchemaMismatch as error:
                # One bad item must not make a whole optional list vanish unnoticed.
                if needed or shape.type == "array":
                    mismatch = mismatch or error
                continue
            if found and _is_complete(found, shape):
                self.matches.note(place.pattern, shape, is_matched=True)
                return found
            partial = partial or found
        if mismatch and (not self.lenient or place.is_in_list):
            raise mismatch
        if mismatch:
            self.unread.append(place.pointer)
            return None
        if needed or (required and partial and partial.value == []):
            return partial
        return Found(None, []) if required else None

    def _fill_shape(self, shape: Shape, place: Place) -> Found | None:
        if shape.type == "object":
            return self._object(shape, place)
        if shape.type == "array":
            return self._array(shape, place)
        return self._scalar(shape, place)

    def _object(self, shape: Shape, place: Place) -> Found | None:
        located = self._locate(shape, place)
        if located and not located.scopes:
            return None
        scope = located.scopes[0] if located else place.scope
        result = Found({}, [])
        for child in place.properties(shape, scope):
            name = child.name
            if found := self.fill(shape.properties[name], child, required=name in shape.required):
                result.value[name] = found.value
                result.readings.extend(found.readings)
        return result

    def _array(self, shape: Shape, place: Place) -> Found | None:
        # An array with no selector has one item for each match of its items' selector.
        for item in _candidates(shape.item(0))[:1]:
            if "x-selector" in item.keywords and "x-selector" not in shape.keywords:
                located = _Located(self.selectors, self.selectors.locate(place.field(item)) or ())
                moved = shape.without_item_selector
                self.matches.note(place.pattern, moved, is_matched=bool(located.scopes))
                return self._items(moved, place, located)
        found = self._locate(shape, place)
        return self._items(shape, place, found) if found else None

    def _items(self, shape: Shape, place: Place, located: _Located) -> Found:
        result = Found([], [])
        seen: set[bytes] = set()
        for scope in located.scopes:
            index = len(result.value)
            if index == shape.keywords.get("maxItems") or self._is_spent():
                self.truncated = True
                break
            item = place.item(shape, index, scope, located.finder)
            found = self.fill(shape.item(index), item, required=True)
            if found and not (shape.keywords.get("uniqueItems") and _repeats(found.value, seen)):
                result.value.append(found.value)
                result.readings.extend(found.readings)
        return result

    def _scalar(self, shape: Shape, place: Place) -> Found | None:
        field, unreadable = place.field(shape), None
        for source in self._readers(shape, place):
            if reading := source.read(field):
                self.characters += len(reading.text)
                text = storable(with_raised_digits_apart(self.selectors.snapshot, reading, field))
                text = text if source is self.selectors else interpret(text, field)
                if shape.is_url and _RELATIVE_URL.fullmatch(text):
                    text = self.selectors.snapshot.absolute(text, reading.element) or text
                value = read_scalar(text, shape, reading.language or self.locale)
                if value is not None:
                    return Found(value, [(place.pointer, source.name, reading)])
                unreadable = unreadable or reading
        if shape.is_selected:
            self.matches.note(place.pattern, shape, is_matched=self.selectors.has_match(field))
        if unreadable:
            raise _unreadable(place.pointer, unreadable.text, shape)
        return None

    def _readers(self, shape: Shape, place: Place) -> Sequence[Source]:
        if shape.is_selected:
            return [self.selectors]
        return self.sources if place.finder is None else [place.finder]

    def _locate(self, shape: Shape, place: Place) -> _Located | None:
        field = place.field(shape)
        for source in self.sources:
            if (scopes := source.locate(field)) is not None:
                if source is self.selectors:
                    self.matches.note(place.pattern, shape, is_matched=bool(scopes))
                return _Located(source, scopes)
        return None

    def _is_spent(self) -> bool:
        return self.lookups >= MAX_LOOKUPS or self.characters >= MAX_CHARACTERS


def _candidates(shapes: list[Shape]) -> list[Shape]:
    shapes = [shape for shape in shapes if shape.type != "null"]
    # This is how Pydantic spells Decimal, whose string must hold a number too.
    if [shape.keywords.get("type") for shape in shapes] == ["number", "string"]:
        return shapes[:1]
    # As an integer, a ByteSize would lose its unit.
    return [
        shape
        for shape in shapes
        if not (shape.type == "integer" and shape.keywords.get(RULES) == {"type": "ByteSize"})
    ]


def _is_complete(found: Found, shape: Shape) -> bool:
    if shape.type == "object":
        return bool(found.readings) and shape.required <= found.value.keys()
    return shape.type != "array" or bool(found.value)


def _repeats(value: Any, seen: set[bytes]) -> bool:
    count = len(seen)
    seen.add(canonical_json(value))
    return len(seen) == count


def quote_of(text: str) -> str:
    return storable(text[:MAX_QUOTE])


def _unreadable(pointer: str, text: str, shape: Shape) -> SchemaMismatch:
    wanted = shape.keywords.get("format", shape.type)
    if "enum" in shape.keywords or "const" in shape.keywords:
        wanted = "allowed value"
    rules = shape.keywords.get(RULES, {})
    limits = ", ".join(f"{key}={value}" for key, value in rules.items() if key != "type")
    return SchemaMismatch(
        f"{pointer[:200] or 'The root'} is required, but the page's text {quote_of(text)!r} "
        f"is not one clear {wanted[:40]}{limits and f' with {limits[:120]}'}."
    )
