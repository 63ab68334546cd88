"""The first check: is this the control that was approved, in the same record?"""

import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from django.utils.text import slugify

from django_browser_ops.engine.guard import wording
from django_browser_ops.engine.guard.lines import plain
from django_browser_ops.engine.guard.page import TELLING_NAME, GuardedPage
from django_browser_ops.engine.guard.statements import Kind, statement
from django_browser_ops.engine.guard.steady_text import steady
from django_browser_ops.engine.guard.sums import sums_in, without
from django_browser_ops.engine.guard.varying_records import fits
from django_browser_ops.reading.actions.addresses import counts_positions
from django_browser_ops.reading.snapshot import Element
from django_browser_ops.values.parameters import parameter_names, record_varies
from django_browser_ops.values.request import Request
from django_browser_ops.values.target import Target

_SHOWN_CHANGES = 3
_SHORTEST_ECHO = 3
_NAME_IT = "If only some of its words tell the record, pass them as within"


@dataclass(frozen=True, slots=True)
class _Line:
    """A line of a record. Two are equal if what must stay of them is."""

    steady: str
    shown: str = field(compare=False)


class TargetCheck:
    """Compares a step's target with the preview's.

    Before the first step, its record must say what it said. Later, what the steps have set off is
    expected, and it must only still be the same record.
    """

    def __init__(self, request: Request, approved: list[Target]) -> None:
        self._request = request
        self._actions = request.actions_with_params
        self._approved = approved
        self._set_keys = {target.key for target in approved}
        self._varying_keys = {
            target.key
            for target, step in zip(approved, request.actions, strict=True)
            if parameter_names([replace(step, within=None)])
        }
        self._echoes: set[str] = set()
        """What the fields that take parameters have held, which the page may show elsewhere."""

    def objections(self, found: Target, index: int, *, done: int, stayed: bool) -> Iterator[str]:
        """Yield the differences. ``stayed`` says that the steps ``done`` opened no other page."""
        approved, step = self._approved[index], self._request.actions[index]
        if approved.seen == "later":
            yield from _elsewhere(approved, found)
            return
        for target in (approved, found):
            self._echoes.update(target.values.get(key, "") for key in self._varying_keys)
        if stayed and approved.goes_to_own_page and found.goes_to_own_page:
            # An editor that saves its first draft renames its own page, from "add" to "edit".
            method, url = approved.destination.split()[0], found.destination.partition(" ")[2]
            approved = replace(approved, destination=f"{method} {url}")
        yield from self._identity(approved, found, varies=record_varies(step))
        if approved.text and (edits := self._record_edits(approved, found, index, done)):
            shown = ", ".join(f"{was[:120]!r} is now {now[:120]!r}" for was, now in edits)
            advice = "" if step.within else f". {_NAME_IT}"
            yield f"it is in another record, or its record has changed: {shown}{advice}"
        if not done and approved.seen == "shown" and (step.within is None or approved.is_listed):
            yield from self._value_changes(approved, found)
        else:
            yield from self._telling_changes(approved, found, done)

    def record_objections(self, page: GuardedPage, element: Element, index: int) -> Iterator[str]:
        """Yield a reason if nothing that was approved tells an element's record from another."""
        step, words = self._request.actions[index], self._actions[index].within
        if words is None:
            if counts_positions(step.selector) and self._has_double(page, element, index):
                yield "another record says the same as its own, and only a position tells it"
            return
        is_unseen = record_varies(step) or self._approved[index].seen == "later"
        if is_unseen and not page.records.is_named_wholly(element, words):
            text = page.records.text_with(element, words)
            yield f"{words!r} is only a part of the name {text[:120]!r}. Pass the whole name"
        elif record_varies(step) and not page.records.is_its_name(element, words):
            name = page.records.name_of(element)
            yield f"{words!r} is in a further column of {name[:120]!r}. Pass the record's name"

    def _has_double(self, page: GuardedPage, element: Element, index: int) -> bool:
        record = page.records.of(element).element
        own = self._lines(page.text_of(record), is_listed=True)
        doubles = {
            other
            for other in page.records.others(element)
            if self._lines(page.text_of(other), is_listed=True) == own
        }
        if not doubles:
            return False
        twins = (
            e for e in page.records.namesakes(element) if page.records.of(e).element in doubles
        )
        action = self._actions[index]
        mine, *theirs = (
            (each.name, each.destination, each.sends, each.values)
            for each in (page.describe(e, action, varies=True) for e in (element, *twins))
        )
        return mine in theirs

    def _identity(self, approved: Target, found: Target, *, varies: bool) -> Iterator[str]:
        for subject, before, after in (
            ("the page's origin", approved.page_origin, found.page_origin),
            ("the target's origin", approved.origin, found.origin or approved.origin),
            ("the target", approved.description, found.description),
            ("the option", approved.choice, found.choice),
        ):
            if self._without_sums(before, approved) != self._without_sums(after, approved):
                yield f"{subject} was {before or 'none'} and is now {after or 'none'}"
        for subject, before, after in (
            ("the destination", approved.destination, found.destination),
            ("what it sends", approved.sends, found.sends),
        ):
            if not (fits(before, after) if varies else before == after):
                yield f"{subject} was {before or 'none'} and is now {after or 'none'}"

    def _record_edits(
        self, approved: Target, found: Target, index: int, done: int
    ) -> list[tuple[str, str]]:
        listed = approved.is_listed
        old, new = (self._lines(each.text, is_listed=listed) for each in (approved, found))
        if done and self._request.actions[index].within is None:
            if not listed:
                # A click may put another card in this one's place. It would have other titles.
                old = old[:2] if any(step.may_submit for step in self._actions[:done]) else []
            if set(old) <= set(new):
                return []
        edits = [
            ([line.shown for line in old[a:b]], [line.shown for line in new[c:d]])
            for kind, a, b, c, d in difflib.SequenceMatcher(None, old, new, False).get_opcodes()
            if kind != "equal"
        ]
        if self._sums_vary(listed) and not done:
            edits = [edit for edit in edits if not _is_only_money(*edit)]
        return [(" / ".join(gone), " / ".join(come)) for gone, come in edits[:_SHOWN_CHANGES]]

    def _lines(self, text: str, *, is_listed: bool) -> list[_Line]:
        echoes = [] if is_listed else sorted(map(plain, self._echoes), key=len, reverse=True)
        kept = []
        for line in text.splitlines():
            rest = without(line, sums_in(line)) if self._sums_vary(is_listed) else line
            for echo in echoes:
                if len(echo) >= _SHORTEST_ECHO and echo in rest and not echo.isdigit():
                    rest = re.sub(rf"(?<!\w){re.escape(echo)}(?!\w)", " ", rest)
            if re.search(r"\w", rest := steady(rest, is_listed=is_listed)):
                kept.append(_Line(rest, line))
        return kept

    def _sums_vary(self, is_listed: bool) -> bool:
        """Return whether the terms let a record's sums change. A sum may be what names a row."""
        flow = self._request.flow
        return bool(flow.max_total) or (flow.total is not None and not is_listed)

    def _without_sums(self, text: str, approved: Target) -> str:
        text = plain(text)
        return without(text, sums_in(text)) if self._sums_vary(approved.is_listed) else text

    def _changed_values(self, approved: Target, found: Target) -> Iterator[tuple[str, str, str]]:
        """Yield the fields that hold something else, but for those that the terms let change."""
        slugs = {slugify(echo) for echo in self._echoes} - {""}
        for key in sorted((approved.values.keys() | found.values.keys()) - self._set_keys):
            old, new = approved.values.get(key, ""), found.values.get(key, "")
            is_echo = {slugify(old), slugify(new)} <= slugs and not TELLING_NAME.search(key)
            is_money = wording.MONEY_NAME.search(key) or wording.TO_PAY.search(key)
            if self._request.flow.max_total and is_money:
                continue
            if not is_echo and self._without_sums(old, approved) != self._without_sums(
                new, approved
            ):
                yield key, old, new

    def _value_changes(self, approved: Target, found: Target) -> Iterator[str]:
        return (_held(*change) for change in self._changed_values(approved, found))

    def _telling_changes(self, approved: Target, found: Target, done: int) -> Iterator[str]:
        """Yield the changes to what is bought or for whom, unless the steps typed or chose that."""
        typed = {text for step in self._actions[:done] for text in step.arguments}
        typed.update(target.choice for target in self._approved[:done])
        for key, old, new in self._changed_values(approved, found):
            is_money = wording.MONEY_NAME.search(key)
            # A step may tick further boxes, or fill in the id of what it chose.
            is_by_a_step = done and not is_money and (not old or new in typed)
            if done and self._request.flow.max_total and wording.QUANTITY_NAME.search(key):
                continue  # The ceiling bounds it.
            if TELLING_NAME.search(key) and not is_by_a_step and not (new and new in typed):
                yield _held(key, old, new)


def _held(key: str, old: str, new: str) -> str:
    return f"the field {key} held {old!r} and now holds {new!r}"


def _is_only_money(gone: list[str], come: list[str]) -> bool:
    """Return whether only sums have come, and no item has gone. The money check judges those."""
    kinds = [each and each.kind for each in map(statement, gone)]
    is_charge = [wording.CHARGE.search(text) for text in gone]
    are_no_items = (k not in (None, Kind.ITEM) or c for k, c in zip(kinds, is_charge, strict=True))
    return all(map(statement, come)) and all(are_no_items)


def _elsewhere(approved: Target, found: Target) -> Iterator[str]:
    """Yield the ways in which a target that was not previewed leaves the proposal's origin."""
    origin, destination = approved.page_origin, found.destination.partition(" ")[2]
    for subject, its in (("the page", found.page_origin), ("the target", found.origin or origin)):
        if its != origin:
            yield f"{subject} is on {its}, not on {origin}"
    if destination.startswith(("http:", "https:")) and not destination.startswith(f"{origin}/"):
        yield f"its form or link goes to {destination}, which is not on {origin}"
