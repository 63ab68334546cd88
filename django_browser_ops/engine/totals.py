"""Judges the sums of money on a page where they are allowed to differ from the preview's."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import chain

from django_browser_ops.reading.actions.surroundings import FIGURE, SIGNED_SUM, TOTAL, words_in
from django_browser_ops.reading.actions.targets import MONEY_NAME, QUANTITY_NAME
from django_browser_ops.reading.extraction.parsing.numbers import read_decimal
from django_browser_ops.reading.notation.currencies import currency_in, may_be_in
from django_browser_ops.reading.notation.grammar import NUMBER
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.target import Target

_NUMBER = re.compile(NUMBER)
_NOT_SUMS = {"center", "centre", "code", "count", "forms", "id", "items", "list"}
"""Words in the names of fields such as ``price_id`` and ``TOTAL_FORMS``."""


class AllowedTotals:
    """The sums that the reviewer saw, and the ceiling that the proposal set.

    Args:
        approved: The preview's targets.
        max_total: The proposal's amount and currency, if it has them.
        language: That of the page, by which "1.234" is read.
        echoes: Texts that parameters have put on the page, such as the title "Release 4.20".
        typed: The arguments of the steps.
    """

    def __init__(
        self,
        approved: Sequence[Target],
        max_total: tuple[str, str] | None,
        language: str,
        echoes: Collection[str],
        typed: Collection[str],
    ) -> None:
        self._own_keys = {target.key for target in approved}
        self._own_values = {*echoes, *typed}
        self._max_total = max_total
        self._language = language
        self._echoed = {each for echo in echoes for each in _NUMBER.findall(echo) if each != echo}
        self._seen = [self._figures(target) for target in approved]
        # Of several prices, a higher one may be a former price or a threshold for free delivery.
        lowest = [min(figures, key=self._size) for figures in self._seen if figures]
        self._seen_totals = [each for target in approved for each in _totals(target)] or lowest

    def objections(self, approved: Target, found: Target) -> Iterator[str]:
        """Yield a reason for each sum near a target that nobody has allowed."""
        figures, totals = self._figures(found), _totals(found)
        if not totals and figures not in self._seen:
            totals = figures  # Any of them may be the one to pay.
        for figure in figures:
            known = self._seen_totals if figure in totals else chain(*self._seen)
            was_seen = any(self._is_same(figure, each) for each in known)
            if self._max_total:
                if (figure in totals or not was_seen) and not self._is_within(figure):
                    yield f"it shows {figure}, and max_total is {' '.join(self._max_total)}"
            elif not was_seen and not (approved.seen == "later" and self._is_part(figure, totals)):
                yield (
                    f"it shows {figure}, which the reviewer never saw as the sum to pay, "
                    "and has no max_total"
                )

    def field_objections(self, values: Mapping[str, str], found: Target) -> Iterator[str]:
        """Yield a reason for each field that holds a sum over the ceiling."""
        if not self._max_total:
            return
        for name, value in values.items():
            is_named = MONEY_NAME.search(name) and not words_in(name) & _NOT_SUMS
            is_a_sum = SIGNED_SUM.search(value) or (is_named and self._size(value))
            if is_a_sum and not self._covers(value, found):
                ceiling = " ".join(self._max_total)
                yield f"the field {name} would send {value}, and max_total is {ceiling}"

    def without_money(self, approved: Target, found: Target) -> tuple[Target, Target]:
        """Return both targets without the sums, and the fields, that ``max_total`` covers."""
        covered = {
            key: value
            for key, value in found.values.items()
            if ((MONEY_NAME.search(key) or SIGNED_SUM.search(value)) and self._covers(value, found))
            or (QUANTITY_NAME.search(key) and _totals(found))
        }
        approved = replace(approved, values=approved.values | covered)
        return _masked(approved), _masked(found)

    def _figures(self, target: Target) -> list[str]:
        texts = (target.totals, target.name, target.text, *(target.amounts or "").splitlines())
        prices = (each for each in FIGURE.findall("; ".join(texts)) if each not in self._echoed)
        # What the steps put in a field was approved with them, and only the ceiling bounds it.
        in_fields = (
            each
            for key, value in target.values.items()
            if key not in self._own_keys and value not in self._own_values
            for each in SIGNED_SUM.findall(value)
        )
        return list(dict.fromkeys([*_totals(target), *prices, *in_fields]))

    def _size(self, figure: str) -> Decimal:
        return abs(read_decimal(figure, self._language) or Decimal(0))

    def _is_part(self, figure: str, totals: Sequence[str]) -> bool:
        """Return whether a figure may be an item or a tax that one of the totals includes."""
        return figure not in totals and any(self._size(figure) <= self._size(t) for t in totals)

    def _covers(self, value: str, found: Target) -> bool:
        """Return whether a field's sum is within the ceiling. A form may hold it in cents."""
        if sums := SIGNED_SUM.findall(value):
            return all(map(self._is_within, sums))
        shown = filter(self._is_within, self._figures(found))
        return self._is_within(value) or any(
            self._size(value) == 100 * self._size(f) for f in shown
        )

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


def _totals(target: Target) -> list[str]:
    """Return the sums that the page calls a total, and those in the target's name."""
    named = [each for each in target.totals.split("; ") if TOTAL.fullmatch(each)]
    whole = [each for each in named if not each.lower().startswith("sub")]
    sums = [(FIGURE.findall(each) or _NUMBER.findall(each))[-1] for each in whole]
    return [*sums, *FIGURE.findall(target.name)]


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
