"""Learned selectors, and how they are applied to a page."""

from contextlib import suppress
from itertools import dropwhile
from typing import Any, Protocol, TypeAlias, TypedDict

from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.llm.fields import Record, Slot, Value
from django_browser_ops.llm.learned.locators import Spot, Spots
from django_browser_ops.llm.learned.text_bounds import Cut, Cuts
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.snapshot import Element

MAX_HEADER = 2_000


class ListRule(TypedDict):
    box: Spot
    tag: str
    header: str
    item: "Rules"


class Rule(TypedDict):
    """The ways in which one slot has been found, newest first."""

    values: list[list[Cut]]
    """A quote that stood in several places gives a cut for each, and they have to agree."""
    lists: list[ListRule]
    absent: list[int]
    """The features of the pages that lacked it."""


Rules: TypeAlias = dict[str, Rule]


class Memory(Protocol):
    """Where one actor's rules are kept, under a key that stands for site, schema and task."""

    def recall(self, key: str) -> dict[str, Any]: ...

    def remember(self, key: str, *, origin: str, rules: dict[str, Any]) -> None: ...


class Unknown(Exception):
    """The rules do not cover this page."""


class Replay:
    def __init__(self, page: Page, locale: str, switch: DeadMansSwitch) -> None:
        self.page = page
        self.spots = Spots(page)
        self.cuts = Cuts(page, self.spots, locale)
        self._switch = switch

    def read(self, slot: Slot, rules: Rules, scope: Element) -> Value | list[Record] | None:
        self._switch.check()
        if (rule := rules.get(slot.pointer)) is None:
            raise Unknown
        for cuts in rule["values"]:
            found = [self.cuts.read(slot, cut, scope) for cut in cuts]
            if (first := found[0]) and all(each and each.value == first.value for each in found):
                return first
        for each in rule["lists"]:
            with suppress(Unknown):
                return self._list(slot, each, scope)
        if self._is_absent(slot, rule, scope):
            return [] if slot.is_list else None
        raise Unknown

    def header(self, box: Element) -> str:
        """The column headings of a table, on which the meaning of its cells depends."""
        table = box if box.tag == "table" else box.getparent()
        row = table.find(".//tr") if table is not None and table.tag == "table" else None
        return self.page.text.of(row, MAX_HEADER) if row is not None and _is_header(row) else ""

    def _list(self, slot: Slot, rule: ListRule, scope: Element) -> list[Record]:
        boxes = self.spots.find(rule["box"], scope)
        if len(boxes) != 1 or self.header(boxes[0]) != rule["header"]:
            raise Unknown
        children = self.spots.children(boxes[0])
        items = list(
            dropwhile(lambda child: child.tag != rule["tag"] or _is_header(child), children)
        )
        # An item that cannot be read must not just go missing, so it puts the whole list in doubt.
        if not items or any(item.tag != rule["tag"] for item in items):
            raise Unknown
        return [
            {inner.pointer: self.read(inner, rule["item"], item) for inner in slot.items}
            for item in items
        ]

    def _is_absent(self, slot: Slot, rule: Rule, scope: Element) -> bool:
        known = set(rule["absent"])
        if not known or not self.spots.features(scope, slot.field.name) <= known:
            return False
        cuts = [cut for cuts in rule["values"] for cut in cuts]
        spots = [*(cut["spot"] for cut in cuts), *(each["box"] for each in rule["lists"])]
        # Where it used to stand, there is something that could not be read.
        return not any(self.cuts.find(cut, scope) for cut in cuts) and not any(
            self.spots.follow(spot["path"], scope)
            for spot in spots
            if spot["alone"] and not spot["firm"]
        )


def _is_header(row: Element) -> bool:
    return row.tag == "tr" and row.find("td") is None
