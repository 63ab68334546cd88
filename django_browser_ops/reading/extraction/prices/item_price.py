"""Reads the price inside a card or a table's cell."""

from dataclasses import replace

from django_browser_ops.reading.extraction.page_text import Span
from django_browser_ops.reading.extraction.prices import cues
from django_browser_ops.reading.extraction.prices.amounts import Amount, find_amounts
from django_browser_ops.reading.extraction.prices.price_reader import (
    CONTEXT,
    PROSE,
    Price,
    PriceReader,
)
from django_browser_ops.reading.extraction.source import Reading
from django_browser_ops.reading.notation.currencies import currency_in
from django_browser_ops.reading.snapshot import Element

CONCEPTS = ("price", "old_price", "currency")


class ItemPriceReader(PriceReader):
    """Reads the price, former price or currency of one item of a list.

    It sees no other item's amounts, and takes no word of the item's title for a price's label.
    """

    def __init__(self, whole: PriceReader, item: Element, title: Element | None = None) -> None:
        super().__init__(whole.page)
        self.item = item
        self._buttons, self._usual_size = whole._buttons, whole._usual_size
        self._amounts = list(find_amounts(self.page, self.page.text.span(item)))
        start, end = (0, 0) if title is None else self.page.text.span(title)
        # A sum in the title, as in "$25 gift card", counts only if there is no other.
        if outside := [one for one in self._amounts if not start <= one.start < end]:
            self._amounts, self._title = outside, (start, end)
        else:
            self._title = (0, 0)
        self.all = [Price(one, self._own_score(one), self._is_former(one)) for one in self._amounts]

    def read(self, concept: str | None) -> Reading | None:
        price = (self.former if concept == "old_price" else self.current)(self.item)
        if price is None or self._is_no_price(price.amount):
            return None
        amount = price.amount
        text = currency_in(amount.text) if concept == "currency" else amount.text
        return replace(amount.reading(self.page), text=text) if text else None

    def _is_no_price(self, amount: Amount) -> bool:
        """Return whether an amount is a charge or part of a sentence.

        In a card with no price, such an amount would otherwise be the best one.
        """
        text = self.page.text
        start, end = self._line(amount)
        before = text.text[max(start, amount.start - CONTEXT // 2) : amount.start]
        after = text.text[amount.end : min(end, amount.end + CONTEXT)]
        is_in_text = text.of(amount.element, PROSE) == "" and end - start > PROSE
        # "Per month" counts against a page's main price, but it is how a plan's card is priced.
        is_charge = (
            after[:2].strip().isalpha() and "per" not in after and cues.OTHER_AFTER.search(after)
        )
        return is_in_text or bool(is_charge) or bool(cues.OTHER_BEFORE.search(before))

    def _floor(self, amount: Amount) -> int:
        text = self.page.text
        return max(super()._floor(amount), text.line(text.span(self.item)[0])[0])

    def _line(self, amount: Amount) -> Span:
        """Return the span of an amount's line, up to the title."""
        start, end = super()._line(amount)
        first, last = self._title
        if last <= amount.start:
            return max(start, last), end
        return start, min(end, first)
