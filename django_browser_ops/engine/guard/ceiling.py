"""Holds what a page asks for to ``max_total``."""

from collections.abc import Iterator
from decimal import Decimal
from enum import Enum, auto

from django_browser_ops.engine.guard import wording
from django_browser_ops.engine.guard.lines import plain, shown_value
from django_browser_ops.engine.guard.page import GuardedPage
from django_browser_ops.engine.guard.shown_money import NoTotal, ShownMoney, Total, quoted
from django_browser_ops.engine.guard.statements import Kind, qualifiers
from django_browser_ops.engine.guard.sums import signs_in, sums_in
from django_browser_ops.reading.snapshot import Element, tree
from django_browser_ops.values.money import Money
from django_browser_ops.values.target import Target

PASS_TOTAL = "Pass total, the selector of the element that shows the sum to pay"


class _Field(Enum):
    SUM = auto()
    QUANTITY = auto()
    UNNAMED = auto()
    """It holds a whole number, and is taken for a quantity if that was 1."""


class Ceiling:
    """The ceiling of one action.

    Args:
        limit: The proposal's ``max_total``.
        selector: Its ``total``, if it has one.
        seen: The lines about money that the reviewer saw.
    """

    def __init__(self, limit: Money, selector: str | None, seen: set[str]) -> None:
        self._limit = limit
        self._selector = selector
        self._seen = seen
        self._at_first: dict[str, tuple[Decimal, Money]] = {}
        """For each field, the first number that it held, and the total that stood beside it."""

    def on_the_way(self, shown: ShownMoney) -> Iterator[str]:
        """Yield a reason for each total that is over the ceiling. No step may be taken then."""
        for line, said in shown.statements.items():
            is_total = said.kind is Kind.TOTAL
            # Beside a ``total`` element, only a line that speaks of paying may be the total too.
            may_be = said.kind is Kind.OWED and not shown.is_furniture(line)
            may_be &= not self._selector or bool(wording.WILL_PAY.search(line.text))
            if (is_total or may_be) and not all(each.is_within(self._limit) for each in said.sums):
                advice = "" if is_total or self._selector else f". {PASS_TOTAL}"
                yield self._over(line.text, *said.sums) + advice
        try:
            total = shown.total(self._selector)
        except NoTotal:
            return
        is_being_set = total.line.is_in({shown.page.copy_of(shown.control)})
        if not (total.money.is_within(self._limit) or is_being_set):
            yield self._over(total.line.text, total.money)
        for key, number, _ in _numbers(shown):
            self._at_first.setdefault(key, (number, total.money))

    def at_payment(self, shown: ShownMoney, total: Total, found: Target) -> Iterator[str]:
        """Yield a reason for each sign that a step would pay more than the ceiling."""
        said, (code,) = quoted(total.line.text), self._limit.currencies
        if not total.money.is_within(self._limit):
            yield self._over(total.line.text, total.money)
        elif others := shown.named_currencies(total.money) - {code}:
            yield f"it shows {said} on a page that names {min(others)}, and max_total is in {code}"
        elif self._selector and (words := qualifiers(total.line.text)):
            yield f"{said} is not all that is paid, since it says {words[0]!r}"
        elif not self._selector:
            yield from (f"{each}. {PASS_TOTAL}" for each in self._doubts(shown, total))
        unticked = _unticked_options(shown.page)
        for line in shown.beside(total):
            if wording.FOOTNOTE.search(line.text) and not line.is_in(unticked):
                yield f"{said} is not all that is paid, since it stands by {quoted(line.text)}"
        yield from self._left_behind(shown, total)
        yield from self._hidden_sums(shown, total, found)

    def _doubts(self, shown: ShownMoney, total: Total) -> Iterator[str]:
        """Yield what the page says that may cost more than its total."""
        near, statements = dict.fromkeys(shown.near(total)), shown.statements
        unticked = _unticked_options(shown.page)
        for line in near:
            is_offer = line in statements and statements[line].kind is Kind.NOT_CHARGED
            is_offer |= line.is_in(unticked)
            if wording.RECURRING.search(line.text) and not (is_offer or line.text in self._seen):
                yield f"it says {quoted(line.text)}, which the reviewer never saw"
        items = [
            line
            for line, said in statements.items()
            if said.kind in (Kind.ITEM, Kind.OWED) and not line.is_in(unticked)
            if line in near or (_is_charge(line.text) and not shown.is_furniture(line))
        ]
        is_reduced = any(said.kind is Kind.REDUCTION for said in statements.values())
        place = {line: index for index, line in enumerate(statements)}
        added = [
            line
            for line in items
            if place[line] > place[total.line] or wording.ADDITION.match(line.text)
        ]
        for line in items:
            is_within = all(each.is_within(self._limit) for each in statements[line].sums)
            if not (is_within or (is_reduced and line not in added)):
                yield self._over(line.text, *statements[line].sums)
        # What follows a total is added to it, unless it adds up to it, as the order's items do.
        more = sum(max(each.amount for each in statements[line].sums) for line in added)
        parts = {said.sums[0].amount for said in statements.values() if said.kind is Kind.SUBTOTAL}
        is_breakdown = more in {total.money.amount, *parts} and not any(
            wording.ADDITION.search(line.text) for line in added
        )
        if added and not is_breakdown and total.money.amount + more > self._limit.amount:
            yield f"{quoted(added[0].text)} may come on top of {quoted(total.line.text)}"

    def _left_behind(self, shown: ShownMoney, total: Total) -> Iterator[str]:
        """Yield a reason for each quantity or tip that has risen while the total has not."""
        for key, number, kind in _numbers(shown):
            before, total_before = self._at_first.get(key, (number, total.money))
            if number <= before or total_before.amount != total.money.amount:
                continue
            if kind is _Field.UNNAMED and before != 1:
                continue
            amount = total.money.amount
            due = (
                amount * number / before
                if kind is not _Field.SUM and before
                else amount + number - before
            )
            if due > self._limit.amount:
                yield (
                    f"the field {key} went from {before} to {number}, "
                    f"and {quoted(total.line.text)} has not followed"
                )

    def _hidden_sums(self, shown: ShownMoney, total: Total, found: Target) -> Iterator[str]:
        """Yield a reason for each sum over the ceiling that the form sends without showing it."""
        on_page = {each.amount for said in shown.statements.values() for each in said.sums}
        on_page.add(total.money.amount)
        for key, value in found.values.items():
            if not wording.MONEY_NAME.search(key) or wording.NOT_A_SUM.search(key):
                continue
            for each in (each.money for each in sums_in(plain(value), bare=True)):
                # A form may hold a sum in cents.
                if not (each.is_within(self._limit) or {each.amount, each.amount / 100} & on_page):
                    yield f"the field {key} would send {value}, and max_total is {self._limit}"

    def _over(self, text: str, *sums: Money) -> str:
        if not all(each.may_be_in(self._limit.currencies) for each in sums):
            return f"it shows {quoted(text)}, and max_total is {self._limit}, another currency"
        return f"it shows {quoted(text)}, and max_total is {self._limit}"


def _unticked_options(page: GuardedPage) -> set[Element]:
    """Return the labels of the boxes that are not ticked, whose prices are not paid."""
    return {
        page.copy_of(label)
        for box in page.snapshot.root.iter("input")
        if box.get("type") in ("checkbox", "radio") and box.get("checked") is None
        for label in page.controls.labels.of(box)
    }


def _is_charge(text: str) -> bool:
    return any(each.search(text) for each in (wording.ADDITION, wording.CHARGE, wording.OWED))


def _numbers(shown: ShownMoney) -> Iterator[tuple[str, Decimal, _Field]]:
    """Yield the key, number and kind of each field that may hold a quantity or a sum."""
    page = shown.page
    for field in filter(tree.is_visible, page.snapshot.root.iter("input", "select")):
        names = f"{field.get('name', '')} {page.controls.name_of(field)}"
        value = plain(shown_value(page.snapshot, field))
        if signs_in(names) or wording.MONEY_NAME.search(names):
            kind = _Field.SUM
        elif field.get("type") == "number" or wording.QUANTITY_NAME.search(names):
            kind = _Field.QUANTITY
        elif value.isdecimal():
            kind = _Field.UNNAMED
        else:
            continue
        found = sums_in(value, bare=True)
        yield page.targets.key(field), found[0].money.amount if found else Decimal(0), kind
