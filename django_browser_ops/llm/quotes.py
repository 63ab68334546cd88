"""Checks that a model's quote is in the page, and that it states the claimed value."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from django_browser_ops.llm.fields import SchemaField, Value
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.page_text import Span
from django_browser_ops.reading.snapshot.tree import collapse

MAX_OCCURRENCES = 2_000
NUMBER = re.compile(r"[-−]?\.?\d(?:[\d.,' ]*\d)?")

# Letters from U+0E00 (Thai) on are left out, since some of those scripts have no word spaces.
_LETTER = r"[^\W\u0e00-\U0010ffff]"
_MID_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}")
_MID_NUMBER = re.compile(
    r"(?<=\d)[.,']?\d|(?<=\d[.,'])\d|(?<=\d) \d{3}\b|(?<=\d )\d{3}\b|(?<=\W\.)\d"
)
_AFTER_MINUS = re.compile(r"(?<!\w)[-−][^\w\s]?$")
_NEXT_WORD = re.compile(r" ?[^\W\d]{1,12}|")


class Ungrounded(Exception):
    """The page does not support a model's value. The message is the reason that is reported."""


class Quotes:
    """Looks quotes up in the visible text of one page."""

    def __init__(self, page: Page, locale: str) -> None:
        self._page = page
        self._locale = locale
        self._lines = page.text.text
        self._flat = self._lines.replace("\n", " ")

    def ground(self, field: SchemaField, value: Any, quote: str) -> Value:
        """Return the value with the places where the page states it, or raise ``Ungrounded``."""
        quote = collapse(quote)
        starts = list(islice(_find_all(quote, self._flat), MAX_OCCURRENCES)) if quote else []
        if not starts:
            raise Ungrounded("its quote is not in the page's visible text")
        value, (first, last) = self._support(field, value, quote)
        spans = [(start + first, start + last) for start in starts]
        if not (spans := [span for span in spans if self._is_whole(field, span, value)]):
            raise Ungrounded("its quote is only a part of a word or number in the page")
        main = [span for span in spans if not self._page.is_aside(self._page.text.owner(span[0]))]
        return Value(value=value, quote=quote, spans=main or spans)

    def _support(self, field: SchemaField, value: Any, quote: str) -> tuple[Any, Span]:
        """Return the value as the page has it, and the part of the quote that states it."""
        if field.is_text and isinstance(value, str) and (text := collapse(value)):
            for start in _find_all(text, quote):
                if not any(_MID_WORD.match(quote, edge) for edge in (start, start + len(text))):
                    if not field.allows(text):
                        raise Ungrounded("the schema does not allow it")
                    return text, (start, start + len(text))
        if field.shape.is_dated and isinstance(value, str):
            # "15:30" is "15:30:00", and "PT90M" is "PT1H30M".
            value = field.read(value, self._locale)
        after_label = quote.rfind(": ") + 2 if ": " in quote else 0
        for start in (after_label, 0):
            read = field.read(quote[start:], self._locale)
            if _same(read, value):
                return read, self._digits(field, read, quote, start) or (start, len(quote))
        raise Ungrounded("its quote does not state it")

    def _digits(self, field: SchemaField, value: Any, quote: str, start: int) -> Span | None:
        for match in NUMBER.finditer(quote, start) if field.is_number else ():
            if read_figure(field, quote, match.span(), self._locale) == value:
                return match.span()
        return None

    def _is_whole(self, field: SchemaField, span: Span, value: Any) -> bool:
        """Refuse "9.99" out of "19.99", "5" out of "-5", and "2" out of "2 million"."""
        text, (start, end) = self._lines, span
        if any(_MID_NUMBER.match(text, edge) for edge in span) and not field.is_text:
            return False
        if not field.is_number:
            return not any(_MID_WORD.match(text, edge) for edge in span)
        if value > 0 and _AFTER_MINUS.search(text, max(start - 2, 0), start):
            return False
        if not NUMBER.fullmatch(text, start, end):
            return True
        return bool(read_figure(field, text, span, self._locale) == value)


def read_figure(field: SchemaField, text: str, span: Span, locale: str) -> Any:
    """Read a number with its currency sign and the next word, such as "million"."""
    start, end = span
    symbol = text[start - 1] if start and text[start - 1] in "$£¥₹" else ""
    unit = _NEXT_WORD.match(text, end)
    return field.read(symbol + text[start:end] + (unit[0] if unit else ""), locale)


def _find_all(part: str, text: str) -> Iterator[int]:
    start = text.find(part)
    while start >= 0:
        yield start
        start = text.find(part, start + len(part))


def _same(read: Any, claimed: Any) -> bool:
    # To Python, True is 1.
    is_same_kind = isinstance(read, bool) == isinstance(claimed, bool)
    return read is not None and is_same_kind and bool(read == claimed)
