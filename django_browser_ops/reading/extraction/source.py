"""What the schema walk asks of anything that can find values in a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.snapshot import Element


@dataclass(frozen=True, slots=True, kw_only=True)
class Field:
    """What is wanted, and the part of the page to look in."""

    name: str
    shape: Shape
    scope: Element
    # True for a list's item: its scope was found for it, and not only for its parent.
    is_item: bool = False
    # The object that it is a property of, or the array that it is an item of.
    parent: "Field | None" = None

    @property
    def is_selected(self) -> bool:
        """Whether it lies inside what an ``x-selector`` matched."""
        parent = self.parent
        return parent is not None and ("x-selector" in parent.shape.keywords or parent.is_selected)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """A value as the page spells it. ``language`` is set where it is not the page's."""

    text: str
    element: Element
    language: str | None = None
    # The element's own words, where ``text`` had to be put together or decoded.
    quote: str | None = None


class Source(Protocol):
    """Sources are asked in order, and the first answer that can be read stands."""

    name: str

    def locate(self, field: Field) -> Sequence[Element] | None:
        """Return the element of an object, or one element for each item of an array."""

    def read(self, field: Field) -> Reading | None:
        """Return the text of a string, number or boolean."""
