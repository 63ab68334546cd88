"""Parses dates and times into ISO 8601. No part that the text lacks is filled in."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import Any

from django_browser_ops.reading.notation.grammar import ascii_digits

# How many words of a label, such as "Last updated on", may precede a date.
MAX_LABEL_WORDS = 4

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d\S*)?")
_YEAR = re.compile(r"(?<![\d+])\d{4}(?!\d)")
_BUDDHIST_YEAR = re.compile(r"(?<![\d+])2[45]\d\d(?!\d)")
# The Hijri calendars have their own months, so their dates can't be converted by adding years.
_HIJRI_YEAR = re.compile(r"(?<![\d+])1[34]\d\d(?!\d)")
_CLOCK = re.compile(r"\d:\d\d|\d ?[ap]\.?m\b|\d ?h ?\d\d|\d[時时시]", re.IGNORECASE)
# Each stands for several offsets, by country or by season, of which dateparser would pick one.
_UNCLEAR_ZONE = re.compile(r"^(?!.*:.*[+-]\d\d:?\d\d\b).*\b(?:[ABCI]ST|[ECMP]T)\b")
_NUMERIC = re.compile(r"(?<![\d:])(\d{1,4})[ ./-]{1,3}(\d\d?)[ ./-]{1,3}(\d{1,4})(?![\d:])")


def read_date(text: str, locale: str) -> str | None:
    moment = _moment(text, locale)
    return moment.date().isoformat() if moment else None


def read_date_time(text: str, locale: str) -> str | None:
    """Return a text's date and time, with an offset only if the text names one."""
    moment = _moment(text, locale) if _CLOCK.search(text) else None
    if moment and _UNCLEAR_ZONE.search(text):
        moment = moment.replace(tzinfo=None)
    return moment.isoformat() if moment else None


def _moment(text: str, locale: str) -> datetime | None:
    text, language = ascii_digits(text), locale.partition("-")[0]
    if language == "th":
        text = _BUDDHIST_YEAR.sub(lambda year: str(int(year[0]) - 543), text)
    if not _YEAR.search(text) or (language in ("ar", "fa", "ps") and _HIJRI_YEAR.search(text)):
        return None
    if numeric := _NUMERIC.search(text):
        day = _numeric_day(numeric, locale)
        if day is None:
            return None
        text = text[: numeric.start()] + day + text[numeric.end() :]
    words = text.split()
    for index, word in enumerate(words[: MAX_LABEL_WORDS + 1]):
        if moment := _parse(" ".join(words[index:]), locale):
            return moment
        if any(map(str.isdigit, word)):
            break
    return None


def _numeric_day(match: re.Match[str], locale: str) -> str | None:
    """Put an all-number date in ISO order, unless that would be a guess."""
    first, second, third = match.groups()
    if len(first) == 4:
        year, month, day = first, second, third
    elif len(third) != 4:
        return None
    elif int(first) > 12 or int(first) == int(second):
        day, month, year = first, second, third
    elif int(second) > 12 or (order := _order(locale)) == "MDY":
        month, day, year = first, second, third
    elif order == "DMY":
        day, month, year = first, second, third
    else:
        return None
    with suppress(ValueError):
        return datetime(int(year), int(month), int(day)).date().isoformat()
    return None


def _order(locale: str) -> str | None:
    language, _, region = locale.partition("-")
    # English is written in both orders, so only a region can settle it.
    if language == "en" and not region:
        return None
    known = _known_locale(f"{language}-{region.upper()}") or _known_locale(language)
    return str(known.info["date_order"]) if known else None


@lru_cache(maxsize=256)
def _known_locale(name: str) -> Any:
    from dateparser.languages.loader import default_loader

    with suppress(ValueError):
        return default_loader.get_locale(name)
    return None


def _parse(text: str, locale: str) -> datetime | None:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text)
    language = locale.partition("-")[0]
    # Many pages declare one language and print their dates in English.
    for name in dict.fromkeys([language if _known_locale(language) else "en", "en"]):
        # dateparser would otherwise swap a month and a day that are already in order.
        parser = _parser(name, year_first=bool(_ISO.search(text)))
        with suppress(ValueError, OverflowError):
            moment: datetime | None = parser.get_date_data(text).date_obj
            if moment and str(moment.year) in _YEAR.findall(text):
                return moment
    return None


@lru_cache(maxsize=64)
def _parser(language: str, *, year_first: bool) -> Any:
    # Imported late: it is slow to load, and most schemas have no date in words.
    from dateparser.date import DateDataParser

    settings: Any = {"PARSERS": ["absolute-time"], "STRICT_PARSING": True}
    if year_first:
        settings["DATE_ORDER"] = "YMD"
    return DateDataParser(languages=[language], settings=settings)
