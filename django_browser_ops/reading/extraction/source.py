"""The interface of a source, which is anything that can find a field's value in a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.snapshot import Element


@dataclass(frozen=True, slots=True, kw_only=True)
class Field:
    """One value that the schema asks for, and the element in which to look for it."""

    name: str
    shape: Shape
    scope: Element
    # True for a list's item, whose scope is its own element and not its parent's.
    is_item: bool = False
    # The object that this field belongs to, or the array that it is an item of.
    parent: "Field | None" = None

    @property
    def is_selected(self) -> bool:
        """Whether the field lies inside an element that an ``x-selector`` matched."""
        parent = self.parent
        return parent is not None and ("x-selector" in parent.shape.keywords or parent.is_selected)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """A value's text as the page spells it, and the element that it came from.

    ``language`` is set when the text is not in the notation of the page's language.
    """

    text: str
    element: Element
    language: str | None = None
    # The element's own words, where ``text`` had to be put together or decoded.
    quote: str | None = None


class Source(Protocol):
    """A way to find values in a page.

    Sources are asked in order, and the first answer that can be parsed is used.
    """

    name: str

    def locate(self, field: Field) -> Sequence[Element] | None:
        """Return the element of an object, or one element for each item of an array."""

    def read(self, field: Field) -> Reading | None:
        """Return the text of a string, number or boolean."""
