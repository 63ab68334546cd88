"""Says how a target and its surroundings differ from those that were approved."""

import difflib
import re
from collections.abc import Collection, Iterator

from django_browser_ops.reading.actions.surroundings import FIGURE, SIGNED_SUM
from django_browser_ops.reading.actions.targets import MONEY_NAME, TELLING_NAME
from django_browser_ops.values.target import MAX_TEXT_CHARS, Target

_SHOWN_CHANGES = 5
_WORD = re.compile(r"\w+")
_SAVE_STATUS = re.compile(
    r"\b(?:all changes |draft |last )?(?:auto-?)?(?:saved|saving|unsaved changes)\b"
    r"(?: (?:at )?(?:just now|\d{1,2}:\d\d(?: ?[ap]m\b)?)| at\b)?[.…]*",
    re.IGNORECASE,
)
# What changes the cost of a step without a sum of money.
_TERMS = re.compile(
    r"\b((?:auto-?)?renew\w*|subscription|recurring|(?:non-?)?refundable|surcharge|fees?|billed"
    r"|charged|per (?:week|month|year)|\d[\d.,]* (?:credits?|points|coins|tokens|miles)"
    r"|(?:price|cost|quantity|qty)\W{1,3}\d+)\b(?=(.{0,30}))",
    re.IGNORECASE,
)
_FORMSET_COUNT = re.compile(r"-(?:TOTAL|INITIAL)_FORMS$")


def changes(approved: Target, found: Target) -> Iterator[str]:
    """Yield each difference between a target as it was approved and as it is before any step."""
    yield from _identity_changes(approved, found)
    if edits := _amount_edits(approved, found):
        yield f"an amount near it changed {_shown(edits)}"
    if approved.text_digest != found.text_digest:
        before, after = (_SAVE_STATUS.sub("", each.text).split() for each in (approved, found))
        if edits := _edits(before, after):
            yield f"the text around it changed {_shown(edits)}"
        elif approved.text == found.text and len(found.text) >= MAX_TEXT_CHARS:
            yield "the text around it changed near its end"
    yield from (words for *_, words in _value_changes(approved, found))


def changes_that_matter(
    approved: Target, found: Target, *, touched: Collection[str], typed: Collection[str]
) -> Iterator[str]:
    """Yield the differences in what a step does, where to and at what cost.

    Earlier steps have ``touched`` these fields, by key, and ``typed`` these texts. What else they
    set off, such as a counter, an open menu or a saved draft, is no difference.
    """
    yield from _identity_changes(approved, found)
    words = set(_WORD.findall(" ".join(typed)))
    edits = _amount_edits(approved, found)
    if edits := [edit for edit in edits if _changes_an_amount(*edit, typed=words)]:
        yield f"an amount near it changed {_shown(edits)}"
    known = {term.lower() for term, _ in _TERMS.findall(" ".join([approved.text, *typed]))}
    for term, following in _TERMS.findall(found.text):
        if term.lower() not in known:
            yield f"the text around it now says {term + following!r}"
    for key, old, new, change in _value_changes(approved, found):
        has_money = SIGNED_SUM.search(f"{old}; {new}")
        is_telling = has_money or (TELLING_NAME.search(key) and not _FORMSET_COUNT.search(key))
        # A step may tick further boxes, or fill in the id of what it chose.
        has_grown = set(old.split(", ")) - {""} < set(new.split(", "))
        only_adds = has_grown and not (has_money or MONEY_NAME.search(key))
        if is_telling and key not in touched and not only_adds and not (new and new in typed):
            yield change


def elsewhere(approved: Target, found: Target) -> Iterator[str]:
    """Yield the ways in which a target that was not previewed leaves the proposal's origin."""
    origin, destination = approved.page_origin, found.destination.partition(" ")[2]
    for subject, its in (("the page", found.page_origin), ("the target", found.origin or origin)):
        if its != origin:
            yield f"{subject} is on {its}, not on {origin}"
    if destination.startswith(("http:", "https:")) and not destination.startswith(f"{origin}/"):
        yield f"its form or link goes to {destination}, which is not on {origin}"


def _identity_changes(approved: Target, found: Target) -> Iterator[str]:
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


def _value_changes(approved: Target, found: Target) -> Iterator[tuple[str, str, str, str]]:
    for key in sorted(approved.values.keys() | found.values.keys()):
        if (old := approved.values.get(key, "")) != (new := found.values.get(key, "")):
            yield key, old, new, f"the field {key} held {old!r} and now holds {new!r}"


def _changes_an_amount(was: str, now: str, *, typed: set[str]) -> bool:
    """A page may echo what was typed, start a count or open a calendar. No figure may change."""
    if not was and typed.issuperset(_WORD.findall(now)):
        return False
    return bool(FIGURE.search(now)) or (bool(now) and was not in ("", "0"))


def _amount_edits(approved: Target, found: Target) -> list[tuple[str, str]]:
    if approved.amounts is None:
        return []
    return _edits(approved.amounts.splitlines(), (found.amounts or "").splitlines())


def _edits(old: list[str], new: list[str]) -> list[tuple[str, str]]:
    return [
        (" ".join(old[a:b]), " ".join(new[c:d]))
        for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]


def _shown(edits: list[tuple[str, str]]) -> str:
    return ", ".join(f"from {was[:120]!r} to {now[:120]!r}" for was, now in edits[:_SHOWN_CHANGES])
