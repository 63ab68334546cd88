"""Judges the sums of money on a page where they are allowed to differ from the preview's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from django_browser_ops.reading.actions.surroundings import FIGURE, TOTAL
from django_browser_ops.reading.actions.targets import MONEY_NAME, QUANTITY_NAME
from django_browser_ops.reading.extraction.parsing.numbers import read_decimal
from django_browser_ops.reading.notation.currencies import currency_in, may_be_in
from django_browser_ops.reading.notation.grammar import NUMBER
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.target import Target

_NUMBER = re.compile(NUMBER)


class AllowedTotals:
    """The sums that the reviewer saw, and the ceiling that the proposal set.

    Args:
        approved: The preview's targets.
        max_total: The proposal's amount and currency, if it has them.
        language: That of the page, by which "1.234" is read.
    """

    def __init__(
        self, approved: Sequence[Target], max_total: tuple[str, str] | None, language: str
    ) -> None:
        self._max_total = max_total
        self._language = language
        self._seen_totals = [total for target in approved for total in _grand_totals(target)]
        self._seen = [figure for target in approved for figure in _all_figures(target)]

    def objections(self, found: Target) -> Iterator[str]:
        """Yield a reason for each sum near a target that nobody has allowed."""
        totals = _grand_totals(found)
        # Beside a total, other prices are those of items, offers and thresholds.
        others = [] if totals else _all_figures(found)
        for figure in dict.fromkeys([*totals, *FIGURE.findall(found.name), *others]):
            is_a_total = figure in totals or figure in found.name
            seen = self._seen_totals if figure in totals and self._seen_totals else self._seen
            was_seen = any(self._is_same(figure, each) for each in seen)
            if self._max_total is None:
                if not was_seen:
                    yield f"it shows {figure}, which the reviewer never saw, and has no max_total"
            elif (is_a_total or not was_seen) and not self._is_within(figure):
                yield f"it shows {figure}, and max_total is {' '.join(self._max_total)}"

    def without_money(self, approved: Target, found: Target) -> tuple[Target, Target]:
        """Return both targets without the sums, and the fields, that ``max_total`` covers."""
        shown = {re.sub(r"\D", "", total) for total in _grand_totals(found)}
        covered = {
            key: value
            for key, value in found.values.items()
            # A form may hold its total in cents.
            if (MONEY_NAME.search(key) and (self._is_within(value) or value in shown))
            or (QUANTITY_NAME.search(key) and shown)
        }
        approved = replace(approved, values=approved.values | covered)
        return _masked(approved), _masked(found)

    def _is_within(self, figure: str) -> bool:
        assert self._max_total
        amount, (ceiling, currency) = read_decimal(figure, self._language), self._max_total
        return amount is not None and amount <= Decimal(ceiling) and may_be_in(figure, currency)

    def _is_same(self, figure: str, other: str) -> bool:
        amount = read_decimal(figure, self._language)
        is_equal = amount is not None and amount == read_decimal(other, self._language)
        currency = currency_in(figure)
        fits = currency in (None, currency_in(other)) or may_be_in(other, currency or "")
        return figure == other or (is_equal and fits)


def _grand_totals(target: Target) -> list[str]:
    """Return the sums that the page calls a total. A subtotal is only a part of one."""
    named = [each for each in target.totals.split("; ") if TOTAL.fullmatch(each)]
    totals = [each for each in named if not each.lower().startswith("sub")]
    return [(FIGURE.findall(each) or _NUMBER.findall(each))[-1] for each in totals]


def _all_figures(target: Target) -> list[str]:
    texts = (target.totals, target.name, target.text, *(target.amounts or "").splitlines())
    return [*_grand_totals(target), *FIGURE.findall("; ".join(texts))]


def _masked(target: Target) -> Target:
    def mask(text: str) -> str:
        return FIGURE.sub("…", TOTAL.sub("total …", text))

    text = mask(target.text)
    return replace(
        target,
        name=mask(target.name),
        choice=mask(target.choice),
        text=text,
        text_digest=digest_of(text),
        amounts=None,
    )
