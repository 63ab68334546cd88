"""Checks a model's answer against the page, and keeps the values that the page contains."""

from dataclasses import replace
from typing import Any

from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import ProviderError
from django_browser_ops.llm.fields import Record, SchemaField, Value, values_in
from django_browser_ops.llm.prompts import ITEMS
from django_browser_ops.llm.quotes import Quotes, Ungrounded
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.page_text import Span
from django_browser_ops.reading.snapshot import Element

MAX_VALUES = 5_000
_UNANSWERED = object()


class Grounding:
    """The check of one answer. ``dropped`` lists each rejected value with the reason."""

    def __init__(self, page: Page, locale: str, switch: DeadMansSwitch) -> None:
        self.dropped: list[dict[str, str]] = []
        self._text = page.text
        self._quotes = Quotes(page, locale)
        self._switch = switch
        self._count = 0

    def read(self, fields: list[SchemaField], answer: Any) -> Record:
        """Return the answer's values whose quotes are in the page and state them."""
        if not isinstance(answer, dict):
            raise ProviderError("The model's answer is not a JSON object.", retryable=True)
        return self._record(
            fields, answer if fields[0].path else answer.get(ITEMS, _UNANSWERED), ""
        )

    def doubts(self, field: SchemaField) -> bool:
        """Return whether this field's value, or any part of it, was dropped."""
        return any(f"{each['pointer']}/".startswith(f"{field.pointer}/") for each in self.dropped)

    def _record(self, fields: list[SchemaField], answer: Any, base: str) -> Record:
        record: Record = {}
        for field in fields:
            if (claim := _claim(answer, field.path)) is _UNANSWERED:
                continue
            try:
                record[field.pointer] = self._field(field, claim, base + field.pointer)
            except Ungrounded as reason:
                self.dropped.append({"pointer": base + field.pointer, "reason": str(reason)})
        return record

    def _field(self, field: SchemaField, claim: Any, pointer: str) -> Value | list[Record] | None:
        self._switch.check()
        self._count += 1
        if self._count > MAX_VALUES:
            raise ProviderError(f"The model's answer has over {MAX_VALUES:,} values.")
        if claim is None:
            return None
        if field.is_list:
            return self._list(field, claim, pointer)
        if isinstance(claim, dict) and claim.get("value") is None and "value" in claim:
            return None
        if not isinstance(claim, dict) or not isinstance(claim.get("quote"), str):
            raise Ungrounded("it came without a quote")
        return self._quotes.ground(field, claim.get("value"), claim["quote"])

    def _list(self, field: SchemaField, claims: Any, pointer: str) -> list[Record]:
        if not isinstance(claims, list):
            raise Ungrounded("it is not a list")
        items: list[Record] = []
        taken: set[Span] = set()
        for index, claim in enumerate(claims):
            item = self._record(field.items, claim, f"{pointer}/{index}")
            if not any(values_in(item)):
                continue
            if placed := self._place(item, taken):
                items.append(placed)
            else:
                reason = "it repeats an earlier item more often than the page does"
                self.dropped.append({"pointer": f"{pointer}/{index}", "reason": reason})
        if claims and not items:
            raise Ungrounded("none of its items is in the page")
        return items

    def _place(self, item: Record, taken: set[Span]) -> Record | None:
        """Choose one occurrence in the page for each of an item's values.

        The first unused occurrence of the item's rarest value is the anchor, and the other values
        take the occurrence nearest to it. Return ``None`` if all occurrences are used.
        """
        values = sorted(values_in(item), key=lambda value: len(value.spans))
        free = (span for value in values for span in value.spans if span not in taken)
        if (anchor := next(free, None)) is None:
            return None
        element = self._text.owner(anchor[0])
        placed = self._around(item, anchor, [element, *element.iterancestors()], taken)
        taken.add(anchor)
        return placed

    def _around(self, item: Record, anchor: Span, boxes: list[Element], taken: set[Span]) -> Record:
        placed = dict(item)
        for pointer, found in item.items():
            if isinstance(found, Value):
                span = self._nearest(found.spans, anchor, boxes, taken)
                placed[pointer] = replace(found, spans=[span])
                taken.add(span)
        return placed

    def _nearest(
        self, spans: list[Span], anchor: Span, boxes: list[Element], taken: set[Span]
    ) -> Span:
        for box in boxes:
            start, end = self._text.span(box)
            if inside := [span for span in spans if start <= span[0] < end]:
                return min(inside, key=lambda span: (span in taken, abs(span[0] - anchor[0])))
        return spans[0]


def _claim(answer: Any, path: tuple[str, ...]) -> Any:
    for name in path:
        if answer is None:
            break
        answer = answer.get(name, _UNANSWERED) if isinstance(answer, dict) else _UNANSWERED
    return answer
