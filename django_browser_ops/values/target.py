"""What a step's target was when a person looked at it, and whether it still is."""

import difflib
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

_SHOWN_CHANGES = 5


@dataclass(frozen=True, slots=True, kw_only=True)
class Target:
    selector: str
    """Finds this element alone, in the page from which the target was read."""
    role: str
    name: str
    page_origin: str
    origin: str = ""
    """Of the document that holds the element, which may be a frame."""
    destination: str = ""
    """Where its form or link goes."""
    choice: str = ""
    """The labels of the options to be selected."""
    text: str = ""
    """The start of what its form or card says. ``text_digest`` covers all of it."""
    text_digest: str = ""
    totals: str = ""
    """What the page calls a total, wherever it stands."""
    key: str = ""
    values: dict[str, str] = field(default_factory=dict)
    """The values that its form holds, each under its field's ``key``."""
    box: list[float] = field(default_factory=list)

    @property
    def description(self) -> str:
        return f'{self.role} "{self.name}"' if self.name else self.role


def changes(approved: Target, found: Target, *, touched: Collection[str]) -> Iterator[str]:
    """Say what differs. ``touched`` has the keys of the fields that earlier steps have set."""
    for subject, before, after in (
        ("the page's origin", approved.page_origin, found.page_origin),
        ("the target's origin", approved.origin, found.origin or approved.origin),
        ("the target", approved.description, found.description),
        ("the destination", approved.destination, found.destination),
        ("the option", approved.choice, found.choice),
    ):
        if before != after:
            yield f"{subject} was {before or 'none'} and is now {after or 'none'}"
    if approved.totals != found.totals:
        yield f"the total was {approved.totals!r} and is now {found.totals!r}"
    if approved.text_digest != found.text_digest:
        yield f"the text around it changed{_difference(approved.text, found.text)}"
    for key in sorted((approved.values.keys() | found.values.keys()) - set(touched)):
        if (old := approved.values.get(key, "")) != (new := found.values.get(key, "")):
            yield f"the field {key} held {old!r} and now holds {new!r}"


def _difference(before: str, after: str) -> str:
    old, new = before.split(), after.split()
    edits = [
        f"from {' '.join(old[a:b])[:120]!r} to {' '.join(new[c:d])[:120]!r}"
        for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
    return f" {', '.join(edits[:_SHOWN_CHANGES])}" if edits else " near its end"
