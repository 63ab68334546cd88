"""The money that a page shows to somebody who is about to use one of its controls."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from django_browser_ops.engine.guard import wording
from django_browser_ops.engine.guard.lines import Line, common_box, lines_of
from django_browser_ops.engine.guard.page import GuardedPage, is_furniture
from django_browser_ops.engine.guard.statements import Kind, Statement, declared_total, statement
from django_browser_ops.engine.guard.steady_text import steady
from django_browser_ops.engine.guard.sums import named_currencies, signs_in
from django_browser_ops.reading.snapshot import Element, tree
from django_browser_ops.values.money import Money

_LONGEST_QUOTE = 120


class NoTotal(Exception):
    """The page shows no single total. The message says what it shows instead."""


@dataclass(frozen=True, slots=True)
class Total:
    """The sum to pay, and the line from which it was read."""

    money: Money
    line: Line

    def to_dict(self) -> dict[str, str | None]:
        """Return it as a receipt gives it. A sign that several currencies share gives no code."""
        codes = self.money.currencies
        currency = min(codes) if len(codes) == 1 else None
        return {"amount": str(self.money.amount), "currency": currency, "text": self.line.text}


def quoted(text: str) -> str:
    return repr(text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}…")


def _without_counters(said: Statement) -> str:
    text = steady(said.text, is_listed=True)
    return text if (rest := statement(text)) and rest.sums == said.sums else said.text


class ShownMoney:
    """The lines of a page that bear on what a control costs.

    Args:
        page: The page.
        control: The step's element. If it is in a list, the other records are left out.
        without_fields: The keys of the fields whose values are left out, as the steps set them.
    """

    def __init__(
        self, page: GuardedPage, control: Element, *, without_fields: Collection[str] = ()
    ) -> None:
        self.page = page
        self.control = control
        self._all = page.lines(without_fields=without_fields)
        priced = set(filter(self._has_prices, page.expanded.root.iter("table")))
        read = (
            (line, statement(line.text, is_priced=bool(priced) and line.is_in(priced)))
            for line in self._all
        )
        self._said = {line: said for line, said in read if said}

    @cached_property
    def lines(self) -> list[Line]:
        records = self.page.records
        others = set(map(self.page.copy_of, records.others(self.control)))
        if not others:
            return self._all
        totals = [line for line, said in self._said.items() if said.kind is Kind.TOTAL]
        own = {self.page.copy_of(records.of(self.control).element)}
        # What looks like another record may be the summary, with a second button.
        kept = set() if any(line.is_in(own) for line in totals) else set(totals)
        return [line for line in self._all if line in kept or not line.is_in(others)]

    @cached_property
    def statements(self) -> dict[Line, Statement]:
        return {line: self._said[line] for line in self.lines if line in self._said}

    @property
    def totals(self) -> list[Total]:
        """Each line that is plainly labelled as the amount to pay."""
        found = self.statements.items()
        return [Total(said.sums[0], line) for line, said in found if said.kind is Kind.TOTAL]

    def total(self, selector: str | None) -> Total:
        """Return the sum in the ``total`` element, or else the one plain total."""
        if selector:
            return self._declared(selector)
        if not (totals := self.totals):
            owed = (line.text for line, said in self.statements.items() if said.kind is Kind.OWED)
            if text := next(owed, ""):
                raise NoTotal(f"{quoted(text)} is not plainly a single sum to pay")
            raise NoTotal("no line is plainly labelled as the amount to pay")
        first, currencies = totals[0], totals[0].money.currencies
        for other in totals:
            if other.money.amount != first.money.amount or not other.money.may_be_in(currencies):
                texts = " and ".join(quoted(each.line.text) for each in (first, other))
                raise NoTotal(f"it shows two totals, {texts}")
            currencies &= other.money.currencies
        if self._are_several_orders(totals):
            raise NoTotal(f"it shows {quoted(first.line.text)} for each of several orders")
        return Total(replace(first.money, currencies=currencies), first.line)

    def named_currencies(self, money: Money) -> set[str]:
        """Return the currencies that the page names, and that a shared sign can stand for."""
        if len(money.currencies) == 1:
            return set()
        return self._named & money.currencies if money.currencies else self._named

    def near(self, total: Total) -> Iterator[Line]:
        """Yield the lines of the order that a total belongs to: those of its form or its panel."""
        control = self.page.copy_of(self.control)
        box = common_box(total.line.elements[0], control)
        if total.line.is_in({control}):
            box = self.page.copy_of(self.page.records.of(self.control).element)
        box = next(box.iterancestors("form"), box)
        if box is control:
            box = self.page.expanded.root
        return (line for line in self.lines if line.is_in({box}) and not self.is_furniture(line))

    def is_furniture(self, line: Line) -> bool:
        """Return whether a line is in the site's header, footer or menu, and so in no order."""
        return is_furniture(line.elements[0], self.page.copy_of(self.control))

    def beside(self, total: Total) -> list[Line]:
        """Return the lines without a sum just before and after a total."""
        own = set(total.line.elements)
        places = [index for index, line in enumerate(self._all) if own & set(line.elements)]
        around = self._all[max(places[0] - 1, 0) : places[-1] + 2] if places else []
        return [line for line in around if line not in self._said and not own & set(line.elements)]

    def terms(self) -> Iterator[str]:
        """Yield the lines without a sum that say that something is paid more than once."""
        for line in self.lines:
            is_term = line not in self._said and wording.RECURRING.search(line.text)
            if is_term and not self.is_furniture(line):
                yield line.text

    def amounts(self, *, by_record: Collection[Element] = ()) -> list[str]:
        """Return all that the page says of money, a line each.

        Args:
            by_record: Controls whose records are read too, each line under its record's name.
        """
        records = self.page.records
        names = {self.page.copy_of(records.of(e).element): records.name_of(e) for e in by_record}
        found = []
        for line, said in self._said.items():
            around = (line.elements[0], *line.elements[0].iterancestors())
            name = next((names[box] for box in around if box in names), None)
            if name is not None or line in self.statements:
                text = _without_counters(said)
                found.append(text if name is None else f"{name}: {text}")
        if not self._said:
            return []
        sums = (money for said in self._said.values() for money in said.sums if money.currencies)
        named = sorted({code for money in sums for code in self.named_currencies(money)})
        return [*found, *self.terms(), *(f"The page names the currency {code}" for code in named)]

    def _are_several_orders(self, totals: list[Total]) -> bool:
        """Return whether equal totals each follow items of their own, and so are not one twice."""
        orders: list[set[str]] = [set()]
        for line in self.lines:
            kind = self._said[line].kind if line in self._said else None
            is_item = kind is Kind.ITEM and not wording.CHARGE.search(line.text)
            if kind is Kind.TOTAL:
                orders.append(set())
            elif is_item or wording.NUMBERED_ORDER.search(line.text):
                orders[-1].add(line.text)
        return len({frozenset(each) for each in orders[: len(totals)] if each}) > 1

    def _has_prices(self, table: Element) -> bool:
        head = " ".join(map(self.page.expanded.text, islice(table.iter("caption", "tr"), 2)))
        return bool(signs_in(head) or wording.MONEY_NAME.search(head))

    @cached_property
    def _named(self) -> set[str]:
        text = "\n".join(line.text for line in self._all)
        return named_currencies(text, self.page.snapshot.language or "")

    def _declared(self, selector: str) -> Total:
        page = self.page.expanded
        found = list(filter(tree.is_visible, page.select(selector)))
        texts = [" ".join(line.text for line in lines_of(page, each)) for each in found]
        if not found or len(set(texts)) > 1:
            raise NoTotal(f"total={selector!r} matches {len(found) or 'no'} elements that show")
        if (money := declared_total(texts[0])) is None:
            raise NoTotal(f"total={selector!r} shows {quoted(texts[0])}, which is no single sum")
        own = [line for line in self.page.lines() if line.is_in(found[:1])]
        line = Line(" ".join(each.text for each in own), [e for x in own for e in x.elements])
        # Its sign may stand outside the element.
        signed = [each.money for each in line.sums if each.money.amount == money.amount]
        currencies = [each.currencies for each in (money, *signed) if each.currencies]
        if currencies:
            money = replace(money, currencies=frozenset.intersection(*currencies) or frozenset("?"))
        return Total(money, line)
