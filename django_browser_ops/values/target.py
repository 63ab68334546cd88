"""The element that a step acts on, as the preview found it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

PREVIEW_VERSION = 2
"""In a preview's data. Only a preview of this version holds all that the guard compares."""
VARIES = "…"
"""In the name or destination of a target whose record is a parameter: what differs by record."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    """The identity of a step's element, and what a person reads around it before approving."""

    selector: str
    """A selector that matches only this element, in the page from which the target was read."""
    role: str
    name: str
    page_origin: str
    origin: str = ""
    """The origin of the document that holds the element, which may be a frame."""
    destination: str = ""
    """Where its form or link goes."""
    goes_to_own_page: bool = False
    """Whether that is the address of the page itself."""
    sends: str = ""
    """Its name in the form, and for a button or a box, its value."""
    choice: str = ""
    """The labels of the options to be selected."""
    text: str = ""
    """The lines of its record. With ``within``, only the text that holds those words."""
    record_depth: int = 0
    """How many levels above the element its record is."""
    is_listed: bool = False
    """Whether its record is one of a list, and not a form or card that stands alone."""
    totals: str = ""
    """The line from which the total was read."""
    amounts: str = ""
    """Each line of the page that shows money, but for those in the list's other records."""
    key: str = ""
    values: dict[str, str] = field(default_factory=dict)
    """The values that its form holds, each under its field's ``key``."""
    box: list[float] = field(default_factory=list)
    seen: Literal["shown", "hidden", "later"] = "shown"
    """How the preview saw it. Of one that comes later, only the name and the origin are known."""

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            **{f.name: stored[f.name] for f in fields(cls) if stored.get(f.name) is not None}
        )

    @property
    def description(self) -> str:
        return f'{self.role} "{self.name}"' if self.name else self.role
