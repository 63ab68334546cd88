"""The element that a step acts on, as the preview found it."""

from dataclasses import dataclass, field
from typing import Literal

MAX_TEXT_CHARS = 3_000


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
    """The start of what its form or card says. ``text_digest`` covers all of it."""
    text_digest: str = ""
    totals: str = ""
    """What the page calls a total, or its prices if nothing else says what the step costs."""
    amounts: str | None = None
    """The numbers in and near its form or card. ``None`` in a preview that did not record them."""
    key: str = ""
    values: dict[str, str] = field(default_factory=dict)
    """The values that its form holds, each under its field's ``key``."""
    box: list[float] = field(default_factory=list)
    seen: Literal["shown", "hidden", "later"] = "shown"
    """How the preview saw it. Of one that comes later, only the name and the origin are known."""

    @property
    def description(self) -> str:
        return f'{self.role} "{self.name}"' if self.name else self.role
