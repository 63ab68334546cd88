"""The sources that go by how a page looks and how it names its parts."""

import re
from functools import cached_property

from django_browser_ops.reading.extraction.nesting import qualified
from django_browser_ops.reading.extraction.page import Page, names_of
from django_browser_ops.reading.extraction.prices import Prices
from django_browser_ops.reading.extraction.source import Field, Reading
from django_browser_ops.reading.extraction.stock import is_in_stock
from django_browser_ops.reading.extraction.vocabulary import concept_of
from django_browser_ops.reading.snapshot import Element

# How many runs of text after the title a fact with no label may stand.
MAX_RUNS = 150

_NAMED = {
    "sku": re.compile(
        r"\bsku\b|\b(?:product|item|article|art|catalog|cat) "
        r"(?:code|number|no|nr|id|ref\w*|identifier)\b"
    ),
    "brand": re.compile(r"\b(?:brand|manufacturer|product vendor)(?: name| link)?$"),
    "author": re.compile(r"\b(?:author|byline)(?: name| link)?$"),
}
_CODE = re.compile(r"(?=.*\d)[^\W_][\w./-]{2,39}")


class PriceSource:
    name = "layout"

    def __init__(self, page: Page) -> None:
        self.page = page
        self.prices = Prices(page)

    def locate(self, field: Field) -> None:
        return None

    def read(self, field: Field) -> Reading | None:
        concept = concept_of(qualified(field))
        if concept not in ("price", "old_price", "currency") or not self._may_look_in(field):
            return None
        find = self.prices.former if concept == "old_price" else self.prices.current
        price = find(field.scope)
        if price is None or (concept == "currency" and not price.amount.has_sign):
            return None
        amount, text = price.amount, self.page.text
        return Reading(
            text=amount.text,
            language=amount.language,
            element=text.holder(amount.start, amount.end),
            quote=text.text[amount.start : amount.end].replace("\n", " "),
        )

    def _may_look_in(self, field: Field) -> bool:
        """A row or a card is best read by the source that found it."""
        return field.scope is self.page.snapshot.root or field.is_selected


class LandmarkSource:
    """Reads the title, and what stands near it with no label."""

    name = "layout"

    def __init__(self, page: Page) -> None:
        self.page = page

    def locate(self, field: Field) -> None:
        return None

    def read(self, field: Field) -> Reading | None:
        if field.scope is not self.page.snapshot.root:
            return None
        concept = concept_of(qualified(field))
        if concept == "name" and self.page.title is not None:
            return Reading(text=self.page.heading, element=self.page.title)
        if concept not in ("availability", "date", *_NAMED):
            return None
        readings = (self._reading(concept, element) for element in self._near_title)
        return next(filter(None, readings), None)

    def _reading(self, concept: str, element: Element) -> Reading | None:
        text = self.page.text.of(element, 60)
        if concept == "date":
            text = element.get("datetime", text) if element.tag == "time" else ""
        elif concept == "availability":
            text = text if is_in_stock(text) is not None else ""
        elif not _NAMED[concept].search(names_of(element)):
            return None
        elif concept == "sku":
            text = text if _CODE.fullmatch(text) else ""
        else:
            text = re.sub(r"(?i)^by |.*: ?", "", text)
        return Reading(text=text, element=element) if text else None

    @cached_property
    def _near_title(self) -> list[Element]:
        """The elements around the title, the nearest first."""
        page, distances = self.page, {}
        for element in page.text.spans:
            start, end = page.text.span(element)
            runs = page.runs_from_title(start)
            if start < end and -8 <= runs <= MAX_RUNS and not page.is_aside(element):
                distances[element] = runs if runs >= 0 else -3 * runs
        return sorted(distances, key=distances.__getitem__)
