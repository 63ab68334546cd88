"""The second check: does the page ask for money that nobody has allowed?"""

import contextlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from django_browser_ops.engine.guard import wording
from django_browser_ops.engine.guard.ceiling import PASS_TOTAL, Ceiling
from django_browser_ops.engine.guard.lines import plain
from django_browser_ops.engine.guard.page import GuardedPage
from django_browser_ops.engine.guard.shown_money import NoTotal, ShownMoney, Total, quoted
from django_browser_ops.engine.guard.statements import Kind, Statement, qualifiers, statement
from django_browser_ops.engine.guard.sums import sums_in
from django_browser_ops.reading.snapshot import Element
from django_browser_ops.values.flow import paying_step
from django_browser_ops.values.money import Money
from django_browser_ops.values.request import Request
from django_browser_ops.values.target import Target

_WHAT_TO_PASS = (
    "Pass max_total if the sum may change, total to name the one sum that matters, "
    "or total=False if the steps pay nothing"
)


class MoneyCheck:
    """Reads a page's money for a preview, and holds it to the proposal's terms for an action."""

    def __init__(self, request: Request, approved: list[Target]) -> None:
        self._flow = request.flow
        self._selector = request.flow.total or None
        self._approved = approved
        self._paying = paying_step(request.actions)
        self._ceiling = None
        if limit := request.flow.max_total:
            seen = {line for target in approved for line in target.amounts.splitlines()}
            self._ceiling = Ceiling(Money.of(*limit), self._selector, seen)
        self.total: Total | None = None
        """The total that was last read for the step that pays."""

    def shown(self, page: GuardedPage, element: Element) -> ShownMoney:
        # What the steps type or choose was approved with them, and only a ceiling bounds it.
        own = () if self._ceiling else {target.key for target in self._approved}
        return ShownMoney(page, element, without_fields=own)

    def described(self, target: Target, shown: ShownMoney, records: Sequence[Element]) -> Target:
        """Return a target with the money that its page shows. ``records`` may each be chosen."""
        if self._flow.total is False:
            return target
        target = replace(target, amounts="\n".join(shown.amounts(by_record=records)))
        with contextlib.suppress(NoTotal):
            return replace(target, totals=shown.total(self._selector).line.text)
        return target

    def objections(self, shown: ShownMoney, found: Target, index: int, done: int) -> Iterator[str]:
        if self._flow.total is False:
            return
        pays_now = index == done == self._paying
        if self._ceiling:
            yield from self._ceiling.on_the_way(shown)
        elif not self._selector:
            for reason in islice(self._unseen(found, self._approved[index], done, pays_now), 1):
                yield f"{reason}. {_WHAT_TO_PASS}"
        try:
            total = shown.total(self._selector)
        except NoTotal as why:
            total = None
            if pays_now and (self._ceiling or self._selector):
                yield str(why) if self._selector else f"{why}. {PASS_TOTAL}"
        if total and self._selector and not self._ceiling:
            yield from self._changed_total(total)
        if not pays_now:
            return
        self.total = total
        if total and self._ceiling:
            yield from self._ceiling.at_payment(shown, total, found)
        if not self._selector and (found.amounts or any(t.amounts for t in self._approved)):
            for line in shown.lines:
                if wording.PENDING.search(line.text) and not shown.is_furniture(line):
                    yield f"it says {quoted(line.text)}, so the sum is not final. {PASS_TOTAL}"

    def objection_to(self, question: str) -> str:
        """Return why a ``confirm()`` may not be accepted: it names a sum that nobody allowed."""
        asked = {each.money for each in sums_in(plain(question))}
        if limit := self._flow.max_total:
            is_allowed = all(each.is_within(Money.of(*limit)) for each in asked)
        else:
            seen = "\n".join(target.amounts for target in self._approved)
            is_allowed = self._flow.total is False or asked <= {s.money for s in sums_in(seen)}
        return "" if is_allowed else f"Nobody approved that sum. {_WHAT_TO_PASS}."

    def _changed_total(self, total: Total) -> Iterator[str]:
        """Yield a reason unless the ``total`` element shows its sum on the same terms."""
        before, now = next(filter(None, (t.totals for t in self._approved)), ""), total.line.text
        said = _statements([before, now])
        are_plain = len(said) == 2 and all(each.kind is Kind.TOTAL for each in said)
        if before != now and not (are_plain and said[0].sums == said[1].sums):
            yield f"the total was {quoted(before)} and is now {quoted(now)}. Pass max_total"

    def _unseen(self, found: Target, approved: Target, done: int, pays: bool) -> Iterator[str]:
        """Yield what a page says of money that the preview did not, or no longer says."""
        previews = self._approved if approved.seen == "later" else [approved]
        seen: Counter[str] = Counter()
        for each in previews:
            seen |= Counter(each.amounts.splitlines())
        lines = found.amounts.splitlines()
        totals = {money for each in previews for money in _totals(each)}
        restated = _restating(lines, totals, seen) if done else set()
        for text in Counter(lines) - seen:
            if text not in restated:
                yield f"it shows {quoted(text)}, which the reviewer never saw"
        if pays and approved.totals and not found.totals:
            yield f"it no longer shows {quoted(approved.totals)}"
        for text in Counter(approved.amounts.splitlines()) - Counter(lines) if not done else ():
            if (said := statement(text)) and said.kind in (Kind.TOTAL, Kind.OWED, Kind.REDUCTION):
                yield f"it no longer shows {quoted(text)}"


def _statements(lines: Sequence[str]) -> list[Statement]:
    return list(filter(None, map(statement, lines)))


def _totals(preview: Target) -> set[Money]:
    """Return the totals that a preview showed, or else its only price."""
    found = _statements(preview.amounts.splitlines())
    if totals := {said.sums[0] for said in found if said.kind is Kind.TOTAL}:
        return totals
    prices = [said for said in found if said.kind is not Kind.NOT_CHARGED]
    is_plain = len(prices) == 1 and len(prices[0].sums) == 1 and not qualifiers(prices[0].text)
    return {prices[0].sums[0]} if is_plain and prices[0].kind is not Kind.REDUCTION else set()


def _restating(lines: list[str], totals: set[Money], seen: Counter[str]) -> set[str]:
    """Return the lines that give a total that was seen, and the known sums that lead up to it."""
    known = {money for said in _statements(list(seen)) for money in said.sums}
    restated: set[str] = set()
    parts: list[str] = []
    for said in _statements(lines):
        if said.kind is Kind.TOTAL and said.sums[0] in totals:
            restated.update([said.text, *parts])
        is_known = said.kind in (Kind.ITEM, Kind.SUBTOTAL) and known.issuperset(said.sums)
        is_more = wording.RECURRING.search(said.text) or wording.ADDITION.search(said.text)
        if is_known and not is_more:
            parts.append(said.text)
    return restated
