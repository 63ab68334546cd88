"""The source that answers for a price, a former price or a currency that the page shows."""

from django_browser_ops.reading.extraction.meaning.nesting import qualified
from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.prices.item_price import ItemPriceReader
from django_browser_ops.reading.extraction.prices.price_reader import PriceReader
from django_browser_ops.reading.extraction.source import Field, Reading


class PriceSource:
    """The source for the price, former price and currency that a page shows."""

    name = "layout"

    def __init__(self, page: Page) -> None:
        self.page = page
        self.prices = PriceReader(page)

    def locate(self, field: Field) -> None:
        return None

    def read(self, field: Field) -> Reading | None:
        concept = concept_of(qualified(field))
        if concept not in ("price", "old_price", "currency"):
            return None
        if field.scope is not self.page.snapshot.root:
            # A row or a card is best read by the source that found it.
            return (
                ItemPriceReader(self.prices, field.scope).read(concept)
                if field.is_selected
                else None
            )
        find = self.prices.former if concept == "old_price" else self.prices.current
        price = find(field.scope)
        if price is None or (concept == "currency" and not price.amount.has_sign):
            return None
        return price.amount.reading(self.page)
