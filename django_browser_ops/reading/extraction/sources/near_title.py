"""The source that reads a page's title and the unlabelled values near it."""

import re
from functools import cached_property

from django_browser_ops.reading.extraction.lists import value_patterns
from django_browser_ops.reading.extraction.meaning.nesting import qualified
from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.page import Page, lineage, names_of
from django_browser_ops.reading.extraction.source import Field, Reading
from django_browser_ops.reading.snapshot import Element

# An unlabelled value may stand at most this many runs of text after the title.
MAX_RUNS = 150
# The limit for a value that is recognised only by its form, such as "By Ann Lee".
MAX_MARKED_RUNS = 12

_NAMED = {
    "sku": re.compile(
        r"\bsku\b|\b(?:product|item|article|art|catalog|cat) "
        r"(?:code|number|no|nr|id|ref\w*|identifier)\b"
    ),
    "brand": re.compile(r"\b(?:brand|manufacturer|product vendor)(?: name| link)?$"),
    "author": re.compile(r"\b(?:author|byline)(?: name| link)?$"),
}
_DATELINE = re.compile(
    r"(?i)(?:^|[·|•]|\b(?:published|posted|veröffentlicht|publié|publicado)(?: \w\w)?)\W*$"
)
_CODE = re.compile(r"(?=.*\d)[^\W_][\w./-]{2,39}")


class NearTitleSource:
    """The source for the title, and for values near it such as a SKU, a byline or a date."""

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
        if concept not in (*value_patterns.CONCEPTS, *_NAMED):
            return None
        readings = (self._reading(concept, element) for element in self._near_title)
        return next(filter(None, readings), None) or self._marked(concept)

    def _marked(self, concept: str) -> Reading | None:
        page = self.page
        for element in self._near_title if page.title is not None else ():
            runs = page.runs_from_title(page.text.span(element)[0])
            is_under = 0 < runs <= MAX_MARKED_RUNS and page.title not in lineage(element, 4)
            line = page.text.of(element, 80) if is_under else ""
            if (text := value_patterns.marked_value(concept, line)) and _is_stated(
                concept, text, line
            ):
                return Reading(text=text, element=element, quote=line)
        return None

    def _reading(self, concept: str, element: Element) -> Reading | None:
        text = self.page.text.of(element, 60)
        if concept == "date":
            text = element.get("datetime", text) if element.tag == "time" else ""
        elif concept not in _NAMED or not _NAMED[concept].search(names_of(element)):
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


def _is_stated(concept: str, value: str, line: str) -> bool:
    """Return whether a line is a dateline or a byline, and not a sentence with a date or a name."""
    before = line.partition(value)[0]
    if concept == "date":
        return bool(_DATELINE.search(before))
    return concept != "author" or (len(before.split()) <= 2 and len(value.split()) <= 4)
