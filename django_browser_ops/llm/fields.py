"""Flattens a schema into fields: its scalar values and its lists, at any depth of objects."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from django_browser_ops.errors import SchemaMismatch
from django_browser_ops.reading.extraction.meaning.interpretation import interpret
from django_browser_ops.reading.extraction.page_text import Span
from django_browser_ops.reading.extraction.parsing.scalars import read_scalar
from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.extraction.source import Field
from django_browser_ops.reading.snapshot import Element
from django_browser_ops.schemas.pointers import follow_pointer, json_pointer
from django_browser_ops.schemas.validation import check_data


@dataclass(frozen=True, slots=True, kw_only=True)
class Value:
    """A value that was found in the page, with its quote and the spans of text that state it."""

    value: Any
    quote: str
    spans: list[Span]


Record: TypeAlias = dict[str, "Value | list[Record] | None"]
"""Findings by field pointer. ``None`` means absent from the page; no entry means not known."""


@dataclass(frozen=True)
class SchemaField:
    """A scalar value or a list that the schema asks for."""

    path: tuple[str, ...]
    """The property names that lead to it from the schema's root, or from its list's item."""
    source_field: Field
    required: bool

    @cached_property
    def pointer(self) -> str:
        return json_pointer(self.path)

    @property
    def shape(self) -> Shape:
        return self.source_field.shape

    @property
    def is_list(self) -> bool:
        return self.shape.type == "array"

    @property
    def is_number(self) -> bool:
        return self.shape.type in ("number", "integer")

    @property
    def is_text(self) -> bool:
        return self.shape.type == "string" and not self.shape.is_dated

    @cached_property
    def items(self) -> list["SchemaField"]:
        """The fields of each item, if this field is a list."""
        own = self.source_field
        return list(_fields(self.shape.item(0), (), own.name, own.scope, own, required=True))

    def value_in(self, data: Any) -> Any:
        try:
            return follow_pointer(data, self.pointer)
        except LookupError:
            return None

    def read(self, text: str, locale: str) -> Any:
        """Return the text as the field's type, or ``None`` if the schema does not allow it."""
        is_free = self.is_text and not self.shape.keywords.keys() & {"enum", "const"}
        value = (
            text if is_free else read_scalar(interpret(text, self.source_field), self.shape, locale)
        )
        return value if value is not None and self.allows(value) else None

    def allows(self, value: Any) -> bool:
        try:
            check_data(value, self.shape.keywords)
        except SchemaMismatch:
            return False
        return True

    def is_open(self, data: Any) -> bool:
        """Return whether the data lacks a valid value for it, or for a field of all its items."""
        value = self.value_in(data)
        if value is None or not self.allows(value):
            return True
        return self.is_list and any(all(map(field.is_open, value)) for field in self.items)


def fields_of(shapes: list[Shape], root: Element) -> list[SchemaField]:
    """Return the schema's fields, except those that have an ``x-selector`` or ``x-attribute``."""
    return list(_fields(shapes, (), "", root, None, required=True))


def main_shape(shapes: list[Shape]) -> Shape | None:
    """Return the first branch of a union that is not null. A model is asked for that one."""
    return next((shape for shape in shapes if shape.type != "null"), None)


def is_nullable(shapes: list[Shape]) -> bool:
    return any(shape.type == "null" for shape in shapes)


def _fields(
    shapes: list[Shape],
    path: tuple[str, ...],
    name: str,
    root: Element,
    parent: Field | None,
    *,
    required: bool,
) -> Iterator[SchemaField]:
    shape = main_shape(shapes)
    if shape is None or _is_selected(shape):
        return
    source_field = Field(name=name, shape=shape, scope=root, parent=parent)
    required = required and not is_nullable(shapes)
    if shape.type != "object":
        yield SchemaField(path, source_field, required)
        return
    for key, inner in shape.properties.items():
        needed = required and key in shape.required
        yield from _fields(inner, (*path, key), key, root, source_field, required=needed)


def _is_selected(shape: Shape) -> bool:
    """Return whether the host gave a selector for the value, or for any part of a list."""
    return _holds_selector(shape) if shape.type == "array" else shape.is_selected


def _holds_selector(shape: Shape) -> bool:
    if shape.is_selected:
        return True
    parts = [shape.item(0)] if shape.type == "array" else shape.properties.values()
    return any(_holds_selector(inner) for part in parts if (inner := main_shape(part)))


def values_in(record: Record) -> Iterator[Value]:
    """Yield every value in a record, including those in its lists."""
    for found in record.values():
        if isinstance(found, Value):
            yield found
        else:
            for item in found or ():
                yield from values_in(item)
