"""Names a nested object's field in the way that a page would label it."""

from dataclasses import replace

from django_browser_ops.reading.extraction.meaning.vocabulary import (
    concept_named,
    concept_of,
    words_of,
)
from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.extraction.source import Field

_WRAPPER_TEXT = """product item article page post book job recipe event listing main data details
    detail info information metadata meta result offer pricing prices identifiers ids specs
    specifications attributes properties inventory"""
_WRAPPERS = frozenset(_WRAPPER_TEXT.split())
# In a nested object, these concepts describe that object and not the page's subject.
_OWNED = {"name", "price", "url", "image", "description", "date", "rating", "review_count", "sku"}


def is_wrapper(field: Field) -> bool:
    """Return whether an object only groups facts about the page's subject."""
    return _WRAPPERS.issuperset(words_of(field.name))


def qualified(field: Field) -> Field:
    """Turn ``brand.name`` into "brand name", and ``shipping.price`` into "shipping price"."""
    parent = field.parent
    if parent is None or field.is_item or parent.is_item or parent.scope is not field.scope:
        return field
    name = f"{parent.name} {field.name}"
    if is_wrapper(parent):
        return field
    outer, inner = concept_of(parent), concept_of(field)
    if not concept_named(name):
        if outer in ("price", "rating") and inner:
            return replace(field, parent=parent.parent)
        if inner not in _OWNED:
            return field
    keywords = {k: v for k, v in field.shape.keywords.items() if k not in ("title", "description")}
    return replace(field, name=name, shape=Shape(field.shape.type, keywords), parent=parent.parent)
