"""Derives selectors from a checked answer, and keeps those that reproduce it."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from django_browser_ops.llm.fields import Record, SchemaField, Value, values_in
from django_browser_ops.llm.learned.locators import widened
from django_browser_ops.llm.learned.replay import (
    FieldSelector,
    ListSelector,
    NotCovered,
    Replay,
    Selectors,
)
from django_browser_ops.llm.learned.text_bounds import TextBounds, generalised
from django_browser_ops.reading.snapshot import Element

MAX_LAYOUTS = 8
MAX_SIGHTINGS = 4
MAX_FEATURES = 2_000


class Learning:
    """Learns selectors from the values that a model found in one page."""

    def __init__(self, replay: Replay, *, is_instructed: bool) -> None:
        self._replay = replay
        self._text = replay.page.text
        # An instruction may pick by content ("the cheapest"), which no selector can repeat.
        self._is_instructed = is_instructed

    def learn(
        self, field: SchemaField, found: Value | list[Record] | None, selectors: Selectors
    ) -> None:
        """Add to ``selectors`` a way to find this field, if replaying it gives ``found``."""
        root = self._replay.page.snapshot.root
        trial = deepcopy({key: selectors[key] for key in selectors.keys() & {field.pointer}})
        with suppress(NotCovered):
            self._add(field, found, trial, root)
            if _plain(self._replay.read(field, trial, root)) == _plain(found):
                selectors.update(trial)

    def _add(
        self,
        field: SchemaField,
        found: Value | list[Record] | None,
        selectors: Selectors,
        scope: Element,
    ) -> None:
        selector = selectors.setdefault(
            field.pointer, FieldSelector(values=[], lists=[], absent=[])
        )
        if isinstance(found, Value):
            selector["values"] = _first(
                self._sightings(field, found, selector, scope), selector["values"]
            )
        elif self._is_instructed and field.is_list:
            raise NotCovered
        elif found:
            selector["lists"] = _first(self._list(field, found, selector, scope), selector["lists"])
        else:
            features = self._replay.locators.features(scope, field.source_field.name)
            if (field.required and not field.is_list) or len(features) > MAX_FEATURES:
                raise NotCovered
            known = features.union(selector["absent"])
            selector["absent"] = sorted(known if len(known) <= MAX_FEATURES else features)

    def _sightings(
        self, field: SchemaField, found: Value, selector: FieldSelector, scope: Element
    ) -> list[TextBounds]:
        """Return the text bounds of each place in the scope that states the value."""
        start, end = self._text.span(scope)
        spans = [span for span in found.spans if start <= span[0] < end]
        if not 0 < len(spans) <= MAX_SIGHTINGS:
            raise NotCovered
        earlier = [each for sightings in selector["values"] for each in sightings]
        sightings = []
        for span in spans:
            new = self._replay.bounds_reader.describe(field, span, scope)
            if self._is_instructed and not (new["spot"]["alone"] or new["spot"]["firm"]):
                raise NotCovered
            sightings.append(next(filter(None, (generalised(old, new) for old in earlier)), new))
        return sightings

    def _list(
        self, field: SchemaField, items: list[Record], selector: FieldSelector, scope: Element
    ) -> ListSelector:
        box, elements = self._items(items)
        locator = self._replay.locators.describe(box, scope)
        new = ListSelector(
            box=locator, tag=elements[0].tag, header=self._replay.header(box), item={}
        )
        for old in selector["lists"]:
            is_alike = (old["tag"], old["header"]) == (new["tag"], new["header"])
            if is_alike and (wider := widened(old["box"], locator)):
                selector["lists"].remove(old)
                new["box"], new["item"] = wider, old["item"]
                break
        for item, element in zip(items, elements, strict=True):
            for inner in field.items:
                self._add(inner, item.get(inner.pointer), new["item"], element)
        return new

    def _items(self, items: list[Record]) -> tuple[Element, list[Element]]:
        """Return the list's container, and the child of it that holds each item."""
        starts = [min(value.spans[0][0] for value in values_in(item)) for item in items]
        box = self._text.holder(min(starts), max(starts) + 1)
        owners = [self._text.owner(start) for start in starts]
        elements = [
            node
            for owner in owners
            for node in (owner, *owner.iterancestors())
            if node.getparent() is box
        ]
        # One item does not show what separates it from the next.
        if not 1 < len(set(elements)) == len(items):
            raise NotCovered
        return box, elements


def _first(new: Any, old: list[Any]) -> list[Any]:
    """Return the list with ``new`` at its front, cut to ``MAX_LAYOUTS``."""
    return [new, *(each for each in old if each != new)][:MAX_LAYOUTS]


def _plain(found: Value | list[Record] | None) -> Any:
    """Return the values alone, without quotes or spans, for comparison."""
    if isinstance(found, Value):
        return found.value
    return [{key: _plain(each) for key, each in item.items() if each} for item in found or ()]
