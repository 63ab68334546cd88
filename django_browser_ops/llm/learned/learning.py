"""Deriving rules from a grounded answer. One is kept only if it gives that answer again."""

from contextlib import suppress
from copy import deepcopy
from typing import Any

from django_browser_ops.llm.fields import Record, Slot, Value, values_in
from django_browser_ops.llm.learned.locators import widened
from django_browser_ops.llm.learned.replay import ListRule, Replay, Rule, Rules, Unknown
from django_browser_ops.llm.learned.text_bounds import Cut, generalised
from django_browser_ops.reading.snapshot import Element

MAX_LAYOUTS = 8
MAX_SIGHTINGS = 4
MAX_FEATURES = 2_000


class Learning:
    def __init__(self, replay: Replay, *, is_instructed: bool) -> None:
        self._replay = replay
        self._text = replay.page.text
        # An instruction may pick by content ("the cheapest"), which no selector can repeat.
        self._is_instructed = is_instructed

    def learn(self, slot: Slot, found: Value | list[Record] | None, rules: Rules) -> None:
        root = self._replay.page.snapshot.root
        trial = deepcopy({key: rules[key] for key in rules.keys() & {slot.pointer}})
        with suppress(Unknown):
            self._add(slot, found, trial, root)
            if _plain(self._replay.read(slot, trial, root)) == _plain(found):
                rules.update(trial)

    def _add(
        self, slot: Slot, found: Value | list[Record] | None, rules: Rules, scope: Element
    ) -> None:
        rule = rules.setdefault(slot.pointer, Rule(values=[], lists=[], absent=[]))
        if isinstance(found, Value):
            rule["values"] = _first(self._cuts(slot, found, rule, scope), rule["values"])
        elif self._is_instructed and slot.is_list:
            raise Unknown
        elif found:
            rule["lists"] = _first(self._list(slot, found, rule, scope), rule["lists"])
        else:
            features = self._replay.spots.features(scope, slot.field.name)
            if (slot.required and not slot.is_list) or len(features) > MAX_FEATURES:
                raise Unknown
            known = features.union(rule["absent"])
            rule["absent"] = sorted(known if len(known) <= MAX_FEATURES else features)

    def _cuts(self, slot: Slot, found: Value, rule: Rule, scope: Element) -> list[Cut]:
        start, end = self._text.span(scope)
        spans = [span for span in found.spans if start <= span[0] < end]
        if not 0 < len(spans) <= MAX_SIGHTINGS:
            raise Unknown
        earlier = [cut for cuts in rule["values"] for cut in cuts]
        cuts = []
        for span in spans:
            new = self._replay.cuts.describe(slot, span, scope)
            if self._is_instructed and not (new["spot"]["alone"] or new["spot"]["firm"]):
                raise Unknown
            cuts.append(next(filter(None, (generalised(old, new) for old in earlier)), new))
        return cuts

    def _list(self, slot: Slot, items: list[Record], rule: Rule, scope: Element) -> ListRule:
        box, elements = self._items(items)
        spot = self._replay.spots.describe(box, scope)
        new = ListRule(box=spot, tag=elements[0].tag, header=self._replay.header(box), item={})
        for old in rule["lists"]:
            is_alike = (old["tag"], old["header"]) == (new["tag"], new["header"])
            if is_alike and (wider := widened(old["box"], spot)):
                rule["lists"].remove(old)
                new["box"], new["item"] = wider, old["item"]
                break
        for item, element in zip(items, elements, strict=True):
            for inner in slot.items:
                self._add(inner, item.get(inner.pointer), new["item"], element)
        return new

    def _items(self, items: list[Record]) -> tuple[Element, list[Element]]:
        """The list's box, and the child of it that each item lies in."""
        starts = [min(value.spans[0][0] for value in values_in(item)) for item in items]
        box = self._text.holder(min(starts), max(starts) + 1)
        owners = [self._text.owner(start) for start in starts]
        elements = [
            step
            for owner in owners
            for step in (owner, *owner.iterancestors())
            if step.getparent() is box
        ]
        # One item does not show what separates it from the next.
        if not 1 < len(set(elements)) == len(items):
            raise Unknown
        return box, elements


def _first(new: Any, old: list[Any]) -> list[Any]:
    return [new, *(each for each in old if each != new)][:MAX_LAYOUTS]


def _plain(found: Value | list[Record] | None) -> Any:
    if isinstance(found, Value):
        return found.value
    return [{key: _plain(each) for key, each in item.items() if each} for item in found or ()]
