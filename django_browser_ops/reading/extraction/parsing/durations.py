"""Parses a length of time into ISO 8601."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import lru_cache
from itertools import product
from typing import Literal

from django_browser_ops.reading.extraction.parsing.numbers import read_decimal
from django_browser_ops.reading.notation.grammar import ascii_digits

# Months and years are left out, because they have no fixed length.
_SECONDS = {"week": 604_800, "day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_LENGTHS: tuple[Literal["narrow", "short", "long"], ...] = ("narrow", "short", "long")
_ABBREVIATIONS = {"hrs": 3_600, "mins": 60, "secs": 1}

_AMOUNT = r"(\d{1,9}(?:\.\d{1,6})?)"
_ISO = re.compile(
    rf"P(?=.*\d)(?:{_AMOUNT}Y)?(?:{_AMOUNT}M)?(?:{_AMOUNT}W)?(?:{_AMOUNT}D)?"
    rf"(?:T(?=\d)(?:{_AMOUNT}H)?(?:{_AMOUNT}M)?(?:{_AMOUNT}S)?)?"
)
# With two parts, "3:45" may be hours or minutes.
_STOPWATCH = re.compile(r"\D*(\d{1,4}):([0-5]\d):([0-5]\d)")
_BARE_MINUTES = re.compile(r"(?<=\d) ?h ?([0-5]\d)$")
_PART = re.compile(r"(\d{1,9}(?:[.,]\d{1,6})?)[ -]?([^\W\d]*)")
# These make the numbers only a part of the length, or a point in time.
_VAGUE = re.compile(r"half|quarter|halb|demi|media|meia|mezz|\bago\b|[¼½¾半]|(?<!\w)[-−.,]\d")


def read_duration(text: str, locale: str) -> str | None:
    """Return a text's only length of time, in days, hours, minutes and seconds."""
    if iso := _ISO.fullmatch(text):
        years, months, *amounts = (Decimal(part or 0) for part in iso.groups())
        if years or months:
            return text
        return _written(list(zip(amounts, _SECONDS.values(), strict=True)))
    text = ascii_digits(text).casefold()
    if _VAGUE.search(text):
        return None
    if stopwatch := _STOPWATCH.fullmatch(text):
        return _written(list(zip(map(Decimal, stopwatch.groups()), (3_600, 60, 1), strict=True)))
    return _in_words(_BARE_MINUTES.sub(r" h \1 min", text), locale)


def _in_words(text: str, locale: str) -> str | None:
    units = _units("en") | _ABBREVIATIONS | _units(locale.partition("-")[0])
    parts: list[tuple[Decimal, int]] = []
    for digits, word in _PART.findall(text):
        amount, unit = read_decimal(digits, locale), units.get(word)
        # Units that do not get smaller belong to a range, or to several lengths.
        if amount is None or unit is None or (parts and unit >= parts[-1][1]):
            return None
        parts.append((amount, unit))
    # A unit without digits, as in "an hour and 30 minutes", is a part that was not read.
    rest = re.findall(r"\w{3,}", _PART.sub(" ", text))
    return _written(parts) if parts and units.keys().isdisjoint(rest) else None


@lru_cache(maxsize=64)
def _units(language: str) -> dict[str, int]:
    """Return the seconds in each of a language's words for a unit of time."""
    # Imported late, since few schemas ask for a duration.
    from babel import UnknownLocaleError
    from babel.units import format_unit

    units = {}
    with suppress(UnknownLocaleError, ValueError):
        for name, length, count in product(_SECONDS, _LENGTHS, (1, 2, 5)):
            written = format_unit(count, f"duration-{name}", length, locale=language)
            units[re.sub(r"[\W\d]", "", written.casefold())] = _SECONDS[name]
    units.pop("", None)
    return units


def _written(parts: list[tuple[Decimal, int]]) -> str:
    rest = sum((amount * unit for amount, unit in parts), Decimal())
    days, rest = divmod(rest, 86_400)
    hours, rest = divmod(rest, 3_600)
    amounts = zip((hours, *divmod(rest, 60)), "HMS", strict=True)
    clock = "".join(f"{amount.normalize():f}{unit}" for amount, unit in amounts if amount)
    if not days:
        return f"PT{clock or '0S'}"
    return f"P{days}DT{clock}" if clock else f"P{days}D"
