"""The source that reads OpenGraph and other ``<meta>`` tags."""

import re
from collections.abc import Container
from functools import cached_property

from django_browser_ops.reading.extraction.meaning.nesting import qualified
from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of, words_of
from django_browser_ops.reading.extraction.source import Field, Reading
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

_NAMES = {
    "price": "product:sale_price:amount product:price:amount og:price:amount product:price",
    "old_price": "product:original_price:amount og:price:standard_amount",
    "currency": "product:price:currency og:price:currency",
    "sku": "product:sku og:sku sku product:retailer_item_id product:retailer_part_no",
    "gtin": "product:gtin product:ean product:upc og:ean og:upc",
    "isbn": "book:isbn books:isbn product:isbn",
    "mpn": "product:mfr_part_no",
    "name": "og:title twitter:title",
    "brand": "product:brand og:brand",
    "description": "og:description description twitter:description",
    "image": "og:image og:image:secure_url og:image:url twitter:image",
    "url": "canonical og:url",
    "availability": "product:availability og:availability",
    "condition": "product:condition",
    "color": "product:color",
    "author": "author article:author citation_author dc.creator",
    "site_name": "og:site_name",
    "date": "article:published_time date pubdate dc.date citation_publication_date",
    "modified": "article:modified_time og:updated_time",
    "category": "product:category article:section",
    "tags": "keywords",
}


class MetaSource:
    """Finds page-wide values in ``<meta>`` tags, for all concepts or ``only`` the given ones."""

    name = "meta"

    def __init__(self, snapshot: Snapshot, only: Container[str | None] | None = None) -> None:
        self.snapshot = snapshot
        self.only = only

    def locate(self, field: Field) -> None:
        return None

    def read(self, field: Field) -> Reading | None:
        if field.scope is not self.snapshot.root:
            return None
        field = qualified(field)
        concept = concept_of(field)
        if self.only is not None and concept not in self.only:
            return None
        names = _NAMES.get(concept or "", "").split() or ["_".join(words_of(field.name))]
        for name in filter(self._tags.__contains__, names):
            element, quote = self._tags[name]
            if concept == "price" and not re.search("[1-9]", quote):
                continue
            if concept == "author" and "://" in quote:
                continue
            text = self.snapshot.absolute(quote) if concept in ("url", "image") else quote
            if text:
                return Reading(text=text, element=element, language="en", quote=quote)
        return None

    @cached_property
    def _tags(self) -> dict[str, tuple[Element, str]]:
        tags: dict[str, tuple[Element, str]] = {}
        for element in tree.main_document(self.snapshot.root, "*"):
            if element.tag == "meta":
                name, text = element.get("property") or element.get("name"), element.get("content")
            elif element.tag == "link" and element.get("rel") == "canonical":
                name, text = "canonical", element.get("href")
            else:
                continue
            if name and text and text.strip():
                tags.setdefault(name.strip().lower(), (element, text.strip()))
        return tags
