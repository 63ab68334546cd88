"""Finds a value inside an element's text by the words on either side of it."""

import re
from itertools import takewhile
from typing import Any, TypedDict

from django_browser_ops.llm.fields import SchemaField, Value
from django_browser_ops.llm.learned.locators import Locator, Locators, has_letters, widened
from django_browser_ops.llm.quotes import NUMBER, read_figure
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.page_text import Span
from django_browser_ops.reading.snapshot import Element

MAX_CONTEXT = 40
MAX_TEXT = 100_000
EDGE = "\n"
"""Stands for the start and the end of the element's text."""


class TextBounds(TypedDict):
    """The stored position of a value. Its keys are stored, so they must stay."""

    spot: Locator
    """The element that holds the value."""
    lead: str
    """The text just before the value."""
    trail: str
    """The text just after the value."""
    unit: str
    """For a number, the word that follows its element."""
    is_code: bool
    """Whether the value was one word with a digit, like a SKU. Several words then don't match."""


class BoundsReader:
    """Writes text bounds for the values in one page, and reads values by them."""

    def __init__(self, page: Page, locators: Locators, locale: str) -> None:
        self._text = page.text
        self._locators = locators
        self._locale = locale

    def describe(self, field: SchemaField, span: Span, scope: Element) -> TextBounds:
        element = self._text.holder(*span)
        text, offset = self._framed(element)
        start, end = span[0] - offset, span[1] - offset
        # Digits nearby belong to other values, which will differ on the next page.
        lead = re.split(r"\S*\d\S*(?=\s)|\d", text[max(start - MAX_CONTEXT, 0) : start])[-1]
        trail = re.split(r"(?<=\s)\S*\d|\d", text[end : end + MAX_CONTEXT])[0]
        is_part = field.is_text and (lead, trail) != (EDGE, EDGE)
        return TextBounds(
            spot=self._locators.describe(element, scope, is_labelled=_is_label(lead)),
            lead=lead,
            trail=trail,
            unit=self._unit(field, element),
            is_code=is_part and bool(re.fullmatch(r"(?=.*\d)\S+", text[start:end])),
        )

    def find(self, bounds: TextBounds, scope: Element) -> list[Element]:
        found = self._locators.find(bounds["spot"], scope)
        if not _is_label(bounds["lead"]):
            return found
        return [element for element in found if bounds["lead"] in self._framed(element)[0]]

    def read(self, field: SchemaField, bounds: TextBounds, scope: Element) -> Value | None:
        """Return the value between the bounds, or ``None`` unless exactly one matches."""
        found = self.find(bounds, scope)
        if len(found) != 1 or self._unit(field, found[0]) != bounds["unit"]:
            return None
        text, offset = self._framed(found[0])
        if (span := _between(text, bounds["lead"], bounds["trail"])) is None:
            return None
        if (value := self._typed(field, bounds, text, span)) is None:
            return None
        start, end = span
        quote = text[start - len(bounds["lead"]) : end + len(bounds["trail"])].strip()
        return Value(value=value, quote=quote, spans=[(start + offset, end + offset)])

    def _typed(self, field: SchemaField, bounds: TextBounds, text: str, span: Span) -> Any:
        part = text[slice(*span)]
        if field.is_number:
            return read_figure(field, text, span, self._locale) if NUMBER.fullmatch(part) else None
        return None if bounds["is_code"] and " " in part else field.read(part, self._locale)

    def _framed(self, element: Element) -> tuple[str, int]:
        return EDGE + self._text.of(element, MAX_TEXT) + EDGE, self._text.span(element)[0] - 1

    def _unit(self, field: SchemaField, element: Element) -> str:
        end = self._text.span(element)[1]
        word = re.match(r" ?([^\s\d]*)", self._text.text[end : end + MAX_CONTEXT])
        return word[1] if word and field.is_number else ""


def generalised(old: TextBounds, new: TextBounds) -> TextBounds | None:
    """Return bounds with the words that both share, or ``None`` if the two are too unlike."""
    locator = widened(old["spot"], new["spot"])
    lead = _shared(old["lead"][::-1], new["lead"][::-1])[::-1]
    trail = _shared(old["trail"], new["trail"])
    if not (locator and lead and trail) or old["unit"] != new["unit"]:
        return None
    if _is_label(lead) != _is_label(new["lead"]):
        return None
    is_code = old["is_code"] and new["is_code"]
    return TextBounds(spot=locator, lead=lead, trail=trail, unit=new["unit"], is_code=is_code)


def _is_label(lead: str) -> bool:
    # One letter may be a part of a currency's sign.
    return sum(map(str.isalpha, lead)) > 1


def _shared(one: str, other: str) -> str:
    if one == other:
        return one
    pairs = zip(re.findall(r"\w+|\W", one), re.findall(r"\w+|\W", other), strict=False)
    shared = "".join(word for word, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    return shared if has_letters(shared) else ""


def _between(text: str, lead: str, trail: str) -> Span | None:
    """Return the span between ``lead`` and ``trail``, or ``None`` unless there is exactly one."""
    if not (lead and trail) or text.count(lead, 0, -1) != 1:
        return None
    start = text.index(lead) + len(lead)
    end = text.find(trail, start)
    return (start, end) if end > start and text.count(trail, start) == 1 else None
