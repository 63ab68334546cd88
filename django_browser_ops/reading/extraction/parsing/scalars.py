"""Parses a page's text as the type that a shape asks for. ``None`` means no clear value."""

import re
from typing import Any

from django_browser_ops.reading.extraction.parsing.booleans import read_boolean
from django_browser_ops.reading.extraction.parsing.dates import read_date, read_date_time
from django_browser_ops.reading.extraction.parsing.numbers import read_integer, read_number
from django_browser_ops.reading.extraction.shapes import Shape

# Longer text is prose, not a typed value; the limit also bounds the parsers' work.
MAX_TYPED_TEXT = 300

_READERS = {"number": read_number, "integer": read_integer}
_FORMAT_READERS = {"date": read_date, "date-time": read_date_time}


def reading_locale(page_language: str | None, fallback: str | None) -> str:
    """Return the page's language tag, or the fallback if the page has none or lacks its region."""
    page, host = (
        (tag or "").strip().lower().replace("_", "-") for tag in (page_language, fallback)
    )
    return host if not page or host.startswith(f"{page}-") else page


def read_scalar(text: str, shape: Shape, locale: str) -> Any:
    value = _typed(text, shape, locale)
    options = [shape.keywords["const"]] if "const" in shape.keywords else shape.keywords.get("enum")
    if options is None or value is None:
        return value
    exact = [option for option in options if option == value]
    alike = exact or [option for option in options if _folded(option) == _folded(value)]
    return alike[0] if exact or len(alike) == 1 else None


def _typed(text: str, shape: Shape, locale: str) -> Any:
    if shape.type == "boolean":
        return read_boolean(text)
    reader = _READERS.get(shape.type) or _FORMAT_READERS.get(shape.keywords.get("format", ""))
    if reader is None:
        return text
    return reader(" ".join(text.split()), locale) if len(text) <= MAX_TYPED_TEXT else None


def _folded(value: object) -> object:
    """Return a form in which "In stock" and "in_stock" are equal, but not "-5" and "5"."""
    if not isinstance(value, str):
        return value
    return re.sub(r"(?<=[^\W\d])[\s_-]{1,3}(?=\w)", "", value.casefold())
