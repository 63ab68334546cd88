"""The position that the schema walk has reached, in the data and in the page."""

from collections.abc import Iterator
from typing import NamedTuple

from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.extraction.source import Field, Source
from django_browser_ops.reading.snapshot import Element


class Place(NamedTuple):
    """Where a value goes in the data, and where to look for it in the page."""

    pointer: str
    name: str
    scope: Element
    parent: Field | None = None
    # For a list's item, the source that found it.
    finder: Source | None = None
    is_in_list: bool = False
    # The pointer with * for each index, which a list's items share.
    pattern: str = ""

    def properties(self, shape: Shape, scope: Element) -> Iterator["Place"]:
        """Yield the place of each of an object's properties."""
        parent = self.field(shape)
        for name, tail in shape.pointers.items():
            pointer, pattern = self.pointer + tail, self.pattern + tail
            yield Place(pointer, name, scope, parent, is_in_list=self.is_in_list, pattern=pattern)

    def item(self, shape: Shape, index: int, scope: Element, finder: Source) -> "Place":
        pointer, pattern = f"{self.pointer}/{index}", f"{self.pattern}/*"
        parent = self.field(shape)
        return Place(pointer, self.name, scope, parent, finder, is_in_list=True, pattern=pattern)

    def field(self, shape: Shape) -> Field:
        is_item = self.finder is not None
        return Field(
            name=self.name, shape=shape, scope=self.scope, is_item=is_item, parent=self.parent
        )
