"""Parses a page's text as the type that a shape asks for. ``None`` means no clear value."""

import re
from collections.abc import Callable
from typing import Any

from django_browser_ops.reading.extraction.parsing.booleans import read_boolean
from django_browser_ops.reading.extraction.parsing.dates import read_date, read_date_time
from django_browser_ops.reading.extraction.parsing.durations import read_duration
from django_browser_ops.reading.extraction.parsing.emails import read_email
from django_browser_ops.reading.extraction.parsing.numbers import (
    read_exact_number,
    read_integer,
    read_number,
)
from django_browser_ops.reading.extraction.parsing.times import read_time
from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.schemas.pydantic_rules import RULES, broken_rule

# Longer text is prose, not a typed value; the limit also bounds the parsers' work.
MAX_TYPED_TEXT = 300

_Reader = Callable[[str, str], Any]
_READERS: dict[str, _Reader] = {"number": read_number, "integer": read_integer}
_FORMAT_READERS: dict[str, _Reader] = {
    "date": read_date,
    "date-time": read_date_time,
    "time": read_time,
    "duration": read_duration,
    "email": read_email,
}


def reading_locale(page_language: str | None, fallback: str | None) -> str:
    """Return the page's language tag, or the fallback if the page has none or lacks its region."""
    page, host = (
        (tag or "").strip().lower().replace("_", "-") for tag in (page_language, fallback)
    )
    return host if not page or host.startswith(f"{page}-") else page


def read_scalar(text: str, shape: Shape, locale: str) -> Any:
    value = _typed(text, shape, locale)
    if value is None or broken_rule(value, shape.keywords):
        return None
    options = [shape.keywords["const"]] if "const" in shape.keywords else shape.keywords.get("enum")
    if options is None:
        return value
    exact = [option for option in options if option == value]
    alike = exact or [option for option in options if _folded(option) == _folded(value)]
    return alike[0] if exact or len(alike) == 1 else None


def _typed(text: str, shape: Shape, locale: str) -> Any:
    if shape.type == "boolean":
        return read_boolean(text)
    reader = _READERS.get(shape.type) or _FORMAT_READERS.get(shape.keywords.get("format", ""))
    if shape.type == "number" and shape.keywords.get(RULES, {}).get("type") == "decimal":
        reader = read_exact_number
    if reader is None:
        return text
    return reader(" ".join(text.split()), locale) if len(text) <= MAX_TYPED_TEXT else None


def _folded(value: object) -> object:
    """Return a form in which "In stock" and "in_stock" are equal, but not "-5" and "5"."""
    if not isinstance(value, str):
        return value
    return re.sub(r"(?<=[^\W\d])[\s_-]{1,3}(?=\w)", "", value.casefold())
