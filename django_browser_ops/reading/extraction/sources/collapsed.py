"""The source that reads a labelled value in a closed ``<details>``, tab or accordion."""

from dataclasses import replace
from functools import cached_property

from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.source import Field, Reading
from django_browser_ops.reading.extraction.sources.labelled import LabelSource

# A closed panel often gives these for another variant, plan or shop.
_SHOWN_ONLY = {"price", "old_price", "currency", "availability"}


class CollapsedLabelSource:
    """The source for a fact about the whole page that only its collapsed content states."""

    name = "label"

    def __init__(self, page: Page) -> None:
        self.page = page

    def locate(self, field: Field) -> None:
        return None

    def read(self, field: Field) -> Reading | None:
        snapshot = self.page.snapshot
        if field.scope is not snapshot.root or concept_of(field) in _SHOWN_ONLY:
            return None
        if (labels := self._labels) is None:
            return None
        expanded = labels.page.snapshot
        reading = labels.read(replace(field, scope=expanded.root))
        self.page.is_cut_short |= labels.page.is_cut_short
        if reading is None:
            return None
        originals = snapshot.select(expanded.selector(reading.element))
        return replace(reading, element=originals[0]) if originals else None

    @cached_property
    def _labels(self) -> LabelSource | None:
        expanded = self.page.snapshot.expanded()
        return None if expanded is self.page.snapshot else LabelSource(Page(expanded))
