"""The interface of a source, which is anything that can find a field's value in a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.snapshot import Element


@dataclass(frozen=True, slots=True, kw_only=True)
class Field:
    """A value that the schema asks for, and the part of the page to look in.

    Args:
        name: The name of the schema's property. A list's item has the name of its list.
        shape: The value's ``type``, and its other JSON Schema ``keywords``.
        scope: The element to look in.
        is_item: Whether it is a list's item, and so ``scope`` is that item's own element.
        parent: The object that it is a property of, or the array that it is an item of.
    """

    name: str
    shape: Shape
    scope: Element
    is_item: bool = False
    parent: "Field | None" = None

    @property
    def is_selected(self) -> bool:
        """Whether the field lies inside an element that an ``x-selector`` matched."""
        parent = self.parent
        return parent is not None and ("x-selector" in parent.shape.keywords or parent.is_selected)


@dataclass(frozen=True, slots=True, kw_only=True)
class Reading:
    """The text that a source found for a field, before it is converted to the field's type.

    Args:
        text: The value as the page spells it.
        element: The element that states it, which the evidence points to.
        language: The language whose number and date formats ``text`` uses, if not the page's.
        quote: The element's own words, if ``text`` was put together or decoded from them.
        is_guess: Whether nothing on the page says or implies it. The result then warns.
    """

    text: str
    element: Element
    language: str | None = None
    quote: str | None = None
    is_guess: bool = False


class Source(Protocol):
    """Something that finds values in a page. Its ``name`` appears in their evidence.

    Sources are asked in order, and the first answer that can be converted is used.
    """

    name: str

    def locate(self, field: Field) -> Sequence[Element] | None:
        """Return the element of an object, or one for each item of an array, or else ``None``.

        Args:
            field: The object or array that is wanted.
        """

    def read(self, field: Field) -> Reading | None:
        """Return the text of a string, number or boolean, or ``None`` if it is not found.

        Args:
            field: The value that is wanted.
        """
