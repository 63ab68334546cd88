"""Reads the price inside a card or a table's cell."""

from dataclasses import replace

from django_browser_ops.reading.extraction.prices import cues
from django_browser_ops.reading.extraction.prices.amounts import Amount
from django_browser_ops.reading.extraction.prices.price_reader import CONTEXT, PROSE, PriceReader
from django_browser_ops.reading.extraction.source import Reading
from django_browser_ops.reading.notation.currencies import currency_in
from django_browser_ops.reading.snapshot import Element

CONCEPTS = ("price", "old_price", "currency")


class ItemPriceReader:
    """Reads the price, former price or currency of one item of a list."""

    def __init__(self, prices: PriceReader) -> None:
        self.text = prices.page.text
        self.prices = prices

    def read(self, concept: str | None, scope: Element) -> Reading | None:
        price = (self.prices.former if concept == "old_price" else self.prices.current)(scope)
        if price is None or self._is_other(price.amount):
            return None
        amount = price.amount
        text = currency_in(amount.text) if concept == "currency" else amount.text
        return replace(amount.reading(self.prices.page), text=text) if text else None

    def _is_other(self, amount: Amount) -> bool:
        """Return whether an amount is a charge or part of a sentence.

        In a card with no price, such an amount would otherwise be the best one.
        """
        start, end = self.text.line(amount.start)
        before = self.text.text[max(start, amount.start - CONTEXT // 2) : amount.start]
        after = self.text.text[amount.end : min(end, amount.end + CONTEXT)]
        is_in_text = self.text.of(amount.element, PROSE) == ""
        # "Per month" counts against a page's main price, but it is how a plan's card is priced.
        is_charge = (
            after[:2].strip().isalpha() and "per" not in after and cues.OTHER_AFTER.search(after)
        )
        return is_in_text or bool(is_charge) or bool(cues.OTHER_BEFORE.search(before))
