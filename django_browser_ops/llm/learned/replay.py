"""The stored form of learned selectors, and the code that applies them to a page."""

from contextlib import suppress
from itertools import dropwhile
from typing import Any, Protocol, TypeAlias, TypedDict

from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.llm.fields import Record, SchemaField, Value
from django_browser_ops.llm.learned.locators import Locator, Locators
from django_browser_ops.llm.learned.text_bounds import BoundsReader, TextBounds
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.snapshot import Element

MAX_HEADER = 2_000


class ListSelector(TypedDict):
    """How to find a list: its container, its items' tag, its table header and its fields."""

    box: Locator
    tag: str
    header: str
    item: "Selectors"


class FieldSelector(TypedDict):
    """The ways in which one field has been found, newest first."""

    values: list[list[TextBounds]]
    """A quote that stood in several places gives bounds for each, which must agree."""
    lists: list[ListSelector]
    absent: list[int]
    """The ``Locators.features`` of the pages that lacked the field."""


Selectors: TypeAlias = dict[str, FieldSelector]


class Memory(Protocol):
    """The store of one actor's learned selectors. A key stands for a site, schema and task."""

    def recall(self, key: str) -> dict[str, Any]:
        """Return the selectors stored under a key, or an empty dict."""

    def remember(self, key: str, *, origin: str, selectors: dict[str, Any]) -> None:
        """Store selectors under a key, replacing any that were there."""


class NotCovered(Exception):
    """No learned selector covers this field on this page."""


class Replay:
    """Applies learned selectors to one page."""

    def __init__(self, page: Page, locale: str, switch: DeadMansSwitch) -> None:
        self.page = page
        self.locators = Locators(page)
        self.bounds_reader = BoundsReader(page, self.locators, locale)
        self._switch = switch

    def read(
        self, field: SchemaField, selectors: Selectors, scope: Element
    ) -> Value | list[Record] | None:
        """Return the field's value, or ``None`` if the page lacks it, or raise ``NotCovered``."""
        self._switch.check()
        if (selector := selectors.get(field.pointer)) is None:
            raise NotCovered
        for sightings in selector["values"]:
            found = [self.bounds_reader.read(field, bounds, scope) for bounds in sightings]
            if (first := found[0]) and all(each and each.value == first.value for each in found):
                return first
        for each in selector["lists"]:
            with suppress(NotCovered):
                return self._list(field, each, scope)
        if self._is_absent(field, selector, scope):
            return [] if field.is_list else None
        raise NotCovered

    def header(self, box: Element) -> str:
        """Return a table's column headings, which must match for its cells to mean the same."""
        table = box if box.tag == "table" else box.getparent()
        row = table.find(".//tr") if table is not None and table.tag == "table" else None
        return self.page.text.of(row, MAX_HEADER) if row is not None and _is_header(row) else ""

    def _list(self, field: SchemaField, selector: ListSelector, scope: Element) -> list[Record]:
        boxes = self.locators.find(selector["box"], scope)
        if len(boxes) != 1 or self.header(boxes[0]) != selector["header"]:
            raise NotCovered
        children = self.locators.children(boxes[0])
        items = list(
            dropwhile(lambda child: child.tag != selector["tag"] or _is_header(child), children)
        )
        # Skipping an unexpected item would lose data silently, so the whole list is refused.
        if not items or any(item.tag != selector["tag"] for item in items):
            raise NotCovered
        return [
            {inner.pointer: self.read(inner, selector["item"], item) for inner in field.items}
            for item in items
        ]

    def _is_absent(self, field: SchemaField, selector: FieldSelector, scope: Element) -> bool:
        """Return whether the page has nothing that the pages without this field did not have."""
        known = set(selector["absent"])
        if not known or not self.locators.features(scope, field.source_field.name) <= known:
            return False
        sightings = [bounds for group in selector["values"] for bounds in group]
        locators = [
            *(bounds["spot"] for bounds in sightings),
            *(each["box"] for each in selector["lists"]),
        ]
        # An element in the field's old position may hold a value that could not be read.
        return not any(self.bounds_reader.find(bounds, scope) for bounds in sightings) and not any(
            self.locators.follow(locator["path"], scope)
            for locator in locators
            if locator["alone"] and not locator["firm"]
        )


def _is_header(row: Element) -> bool:
    return row.tag == "tr" and row.find("td") is None
