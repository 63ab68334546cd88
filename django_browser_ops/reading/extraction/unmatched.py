"""Keeps track of the schema's selectors that match nothing in a page."""

from dataclasses import dataclass

from django_browser_ops.reading.extraction.shapes import Shape


@dataclass(frozen=True, slots=True, kw_only=True)
class Unmatched:
    """A field whose ``x-selector`` and ``x-attribute`` matched nothing, in any item of a list."""

    pattern: str
    """The field's JSON pointer, with ``*`` for the index of each list item."""
    selector: str | None
    attribute: str | None

    @property
    def message(self) -> str:
        asked = {"x-selector": self.selector, "x-attribute": self.attribute}
        named = " with ".join(f"{key} `{value}`" for key, value in asked.items() if value)
        return f"Nothing matched the {named} of {self.pattern[:200] or 'the root'}."


class Matches:
    """The record of which fields have been found in one walk."""

    def __init__(self) -> None:
        self._found: set[str] = set()
        self._missed: dict[str, Unmatched] = {}

    def note(self, pattern: str, shape: Shape, *, is_matched: bool) -> None:
        if is_matched:
            self._found.add(pattern)
        elif pattern not in self._missed:
            keywords = shape.keywords
            # An object's or a list's attribute is not what failed to find it.
            attribute = None if shape.type in ("object", "array") else keywords.get("x-attribute")
            self._missed[pattern] = Unmatched(
                pattern=pattern, selector=keywords.get("x-selector"), attribute=attribute
            )

    def unmatched(self) -> list[Unmatched]:
        return [each for pattern, each in self._missed.items() if pattern not in self._found]
