"""The stale-approval check: is a step's target still what the person approved?"""

import contextlib
import difflib
import re
from collections.abc import Collection, Iterator
from dataclasses import asdict, replace

from django_browser_ops.errors import ApprovalStale, InvalidInput
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.target import MAX_TEXT_CHARS, Target

_SHOWN_CHANGES = 5
_WORD = re.compile(r"\w+")


class StaleApprovalCheck:
    """Compares the targets on the page with those of the preview, and raises ``ApprovalStale``."""

    def __init__(self, operation: LeasedOperation, approved: list[Target]) -> None:
        self._actions = operation.request.actions
        self._redactor = operation.redactor
        self._approved = approved

    def target(self, targets: Targets, index: int, *, done: int, origin: str = "") -> Target:
        """Return a step's target on the page, if it is unchanged but for the steps ``done``."""
        with self.stale_if_unusable(index):
            found = replace(targets.of(self._actions[index]), origin=origin)
        # Scrubbed as the preview was, so that a secret on the page is no difference.
        comparable = Target(**self._redactor.data(asdict(found)))
        touched = {target.key for target in self._approved[:done]}
        typed = [text for action in self._actions[:done] for text in action.arguments]
        typed += [target.choice for target in self._approved[:done]]
        approved = self._approved[index]
        if differences := list(changes(approved, comparable, touched=touched, typed=typed)):
            raise self.error(index, "; ".join(differences))
        return found

    @contextlib.contextmanager
    def stale_if_unusable(self, index: int) -> Iterator[None]:
        """The preview found the target, so one that is now missing or unusable is a change."""
        try:
            yield
        except InvalidInput as error:
            raise self.error(index, error.message.rstrip(".")) from None

    def error(self, index: int, change: str) -> ApprovalStale:
        step = f"Step {index + 1} ({self._approved[index].description})"
        return ApprovalStale(f"{step} was not dispatched, as the page has changed: {change}.")


def changes(
    approved: Target, found: Target, *, touched: Collection[str] = (), typed: Collection[str] = ()
) -> Iterator[str]:
    """Yield each difference between a target as it was approved and as it is found now.

    What the earlier steps did is no difference: they ``touched`` these fields, by key, and
    ``typed`` these texts.
    """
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
    if approved.amounts is not None:
        yield from _amount_changes(approved.amounts, found.amounts or "", typed)
    if approved.text_digest != found.text_digest:
        yield from _text_changes(approved.text, found.text, typed if touched else None)
    for key in sorted((approved.values.keys() | found.values.keys()) - set(touched)):
        old, new = approved.values.get(key, ""), found.values.get(key, "")
        if old != new and not (new and new in typed):
            yield f"the field {key} held {old!r} and now holds {new!r}"


def _amount_changes(before: str, after: str, typed: Collection[str]) -> Iterator[str]:
    words = set(_WORD.findall(" ".join(typed)))
    edits = [edit for edit in _edits(before, after) if not _follows_from_steps(*edit, typed=words)]
    if edits:
        yield f"an amount near it changed {_shown(edits)}"


def _text_changes(before: str, after: str, typed: Collection[str] | None) -> Iterator[str]:
    edits = _edits(before, after)
    is_whole = max(len(before), len(after)) < MAX_TEXT_CHARS
    if typed is not None and is_whole:
        words = set(_WORD.findall(" ".join(typed)))
        edits = [edit for edit in edits if not _follows_from_steps(*edit, typed=words)]
    if edits:
        yield f"the text around it changed {_shown(edits)}"
    elif typed is None or not is_whole:
        yield "the text around it changed near its end"


def _edits(before: str, after: str) -> list[tuple[str, str]]:
    old, new = before.split(), after.split()
    return [
        (" ".join(old[a:b]), " ".join(new[c:d]))
        for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes()
        if kind != "equal"
    ]


def _shown(edits: list[tuple[str, str]]) -> str:
    return ", ".join(f"from {was[:120]!r} to {now[:120]!r}" for was, now in edits[:_SHOWN_CHANGES])


def _follows_from_steps(was: str, now: str, *, typed: set[str]) -> bool:
    """A page may echo what was typed, or drop a hint. It may not change a figure."""
    return not re.search(r"\d", was) and typed.issuperset(_WORD.findall(now))
