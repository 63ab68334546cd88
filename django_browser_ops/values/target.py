"""What a step's target was when a person looked at it, and whether it still is."""

import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

MAX_TEXT_CHARS = 3_000

_SHOWN_CHANGES = 5
_WORD = re.compile(r"\w+")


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
    sends: str = ""
    """Its name in the form, and for a button or a box, its value."""
    choice: str = ""
    """The labels of the options to be selected."""
    text: str = ""
    """The start of what its form or card says. ``text_digest`` covers all of it."""
    text_digest: str = ""
    totals: str = ""
    """What the page calls a total, or its prices if nothing else says what the step costs."""
    key: str = ""
    values: dict[str, str] = field(default_factory=dict)
    """The values that its form holds, each under its field's ``key``."""
    box: list[float] = field(default_factory=list)

    @property
    def description(self) -> str:
        return f'{self.role} "{self.name}"' if self.name else self.role


def changes(
    approved: Target, found: Target, *, touched: Collection[str] = (), typed: Collection[str] = ()
) -> Iterator[str]:
    """Say what differs. Earlier steps have ``touched`` fields, by key, and ``typed`` texts."""
    for subject, before, after in (
        ("the page's origin", approved.page_origin, found.page_origin),
        ("the target's origin", approved.origin, found.origin or approved.origin),
        ("the target", approved.description, found.description),
        ("the destination", approved.destination, found.destination),
        ("what it sends", approved.sends, found.sends),
        ("the option", approved.choice, found.choice),
    ):
        if before != after:
            yield f"{subject} was {before or 'none'} and is now {after or 'none'}"
    if approved.totals != found.totals:
        yield f"the total was {approved.totals!r} and is now {found.totals!r}"
    if approved.text_digest != found.text_digest:
        yield from _text_changes(approved.text, found.text, typed if touched else None)
    for key in sorted((approved.values.keys() | found.values.keys()) - set(touched)):
        old, new = approved.values.get(key, ""), found.values.get(key, "")
        if old != new and not (new and new in typed):
            yield f"the field {key} held {old!r} and now holds {new!r}"


def _text_changes(before: str, after: str, typed: Collection[str] | None) -> Iterator[str]:
    old, new = before.split(), after.split()
    edits = [
        (" ".join(old[a:b]), " ".join(new[c:d]))
        for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]
    is_whole = max(len(before), len(after)) < MAX_TEXT_CHARS
    if typed is not None and is_whole:
        words = set(_WORD.findall(" ".join(typed)))
        edits = [edit for edit in edits if not _follows_from_steps(*edit, typed=words)]
    if edits:
        shown = (f"from {was[:120]!r} to {now[:120]!r}" for was, now in edits[:_SHOWN_CHANGES])
        yield f"the text around it changed {', '.join(shown)}"
    elif typed is None or not is_whole:
        yield "the text around it changed near its end"


def _follows_from_steps(was: str, now: str, *, typed: set[str]) -> bool:
    """A page may echo what was typed, or drop a hint. It may not change a figure."""
    return not re.search(r"\d", was) and typed.issuperset(_WORD.findall(now))
