"""Lets a clearly shown price overrule an embedded one, which may lag behind a sale."""

from collections.abc import Sequence
from functools import cached_property

from django_browser_ops.reading.extraction.meaning.nesting import qualified
from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.prices.source import PriceSource
from django_browser_ops.reading.extraction.products.source import first_reading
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
        if field.scope is not self.root:
            return None
        if (concept := concept_of(qualified(field))) not in ("price", "currency"):
            return None
        reading = self.shown.read(field) if self._is_stale else None
        # A bare "$" says less than the embedded code, and does not contradict it.
        is_vague = reading and concept == "currency" and not is_code(currency_in(reading.text))
        return None if is_vague else reading

    @cached_property
    def _is_stale(self) -> bool:
        claimed = first_reading(self.embedded, self.shown.page, "price")
        prices = self.shown.prices
        if claimed is None or (current := prices.current(self.root)) is None:
            return False
        if current.amount.has_digits_of(claimed.text):
            return False
        if (former := prices.former(self.root)) and former.amount.has_digits_of(claimed.text):
            return True
        is_shown = any(
            price.amount.has_digits_of(claimed.text) and price.score > 0 for price in prices.all
        )
        return current.score >= CLEAR_SCORE and not is_shown
