"""Lets a clearly shown price overrule an embedded one, which may lag behind a sale."""

import re
from collections.abc import Sequence
from functools import cached_property

from django_browser_ops.reading.extraction.meaning.nesting import qualified
from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.prices.price_reader import Price
from django_browser_ops.reading.extraction.prices.source import PriceSource
from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.extraction.source import Field, Reading, Source
from django_browser_ops.reading.notation.currencies import currency_in, is_code

# From this score up, a shown price overrules an embedded price that the page doesn't show.
CLEAR_SCORE = 4.5


class StaleMarkupSource:
    """The source for the shown price and its currency when the embedded price is stale."""

    name = "layout"

    def __init__(self, shown: PriceSource, embedded: Sequence[Source]) -> None:
        self.shown = shown
        self.embedded = embedded
        self.root = shown.page.snapshot.root

    def locate(self, field: Field) -> None:
        return None

    def read(self, field: Field) -> Reading | None:
        concept = concept_of(qualified(field))
        if field.scope is not self.root or concept not in ("price", "currency"):
            return None
        reading = self.shown.read(field) if self._is_stale else None
        # A bare "$" says less than the embedded code, and does not contradict it.
        is_vague = reading and concept == "currency" and not is_code(currency_in(reading.text))
        return None if is_vague else reading

    @cached_property
    def _is_stale(self) -> bool:
        field = Field(name="price", shape=Shape("number", {}), scope=self.root)
        claimed = next(filter(None, (source.read(field) for source in self.embedded)), None)
        prices = self.shown.prices
        if claimed is None or (current := prices.current(self.root)) is None:
            return False
        if _is_same(current, claimed):
            return False
        if (former := prices.former(self.root)) and _is_same(former, claimed):
            return True
        is_shown = any(_is_same(price, claimed) and price.score > 0 for price in prices.all)
        return current.score >= CLEAR_SCORE and not is_shown


def _is_same(price: Price, claimed: Reading) -> bool:
    """Return whether two prices have the same digits. Their notations may differ."""
    shown, embedded = (
        re.sub(r"\D", "", text).strip("0") for text in (price.amount.text, claimed.text)
    )
    return shown == embedded
