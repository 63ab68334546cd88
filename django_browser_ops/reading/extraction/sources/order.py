"""The built-in sources, in the order in which they are asked."""

from django_browser_ops.reading.embedded.jsonld_graph import jsonld_things
from django_browser_ops.reading.embedded.microdata import microdata_things, rdfa_things
from django_browser_ops.reading.extraction.lists import CardSource, ScalarListSource, TableSource
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.prices.source import PriceSource
from django_browser_ops.reading.extraction.prices.stale_markup import StaleMarkupSource
from django_browser_ops.reading.extraction.source import Source
from django_browser_ops.reading.extraction.sources.labelled import LabelSource
from django_browser_ops.reading.extraction.sources.meta_tags import MetaSource
from django_browser_ops.reading.extraction.sources.near_title import NearTitleSource
from django_browser_ops.reading.extraction.sources.structured import StructuredSource

# Meta tags give these concepts exactly. Their other values are written for link previews.
_EXACT = {
    "price",
    "currency",
    "sku",
    "gtin",
    "mpn",
    "isbn",
    "availability",
    "date",
    "modified",
    "author",
}


def built_in_sources(page: Page) -> list[Source]:
    snapshot = page.snapshot
    shown = PriceSource(page)
    embedded = [
        StructuredSource(page, "json-ld", jsonld_things),
        StructuredSource(page, "microdata", microdata_things),
        StructuredSource(page, "rdfa", rdfa_things),
    ]
    return [
        StaleMarkupSource(shown, [*embedded, MetaSource(snapshot)]),
        *embedded,
        *(source(page) for source in (TableSource, CardSource, ScalarListSource)),
        MetaSource(snapshot, only=_EXACT),
        shown,
        LabelSource(page),
        NearTitleSource(page),
        MetaSource(snapshot),
    ]
