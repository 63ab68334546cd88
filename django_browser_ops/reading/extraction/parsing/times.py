"""Parses a time of day into ISO 8601."""

import re
from contextlib import suppress
from datetime import time

from django_browser_ops.reading.extraction.parsing.dates import read_date_time
from django_browser_ops.reading.notation.grammar import ascii_digits

_TIME = re.compile(
    r"(?P<before>\D*)(?P<hour>\d\d?)"
    r"(?:(?::| ?h ?|\.(?=\d\d ?(?:[ap]\.? ?m|uhr)))(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d(?:\.\d{1,6})?))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\b\.?|(?P<clock>uhr\b))?"
    r" ?(?:(?P<utc>z\b|utc\b|gmt\b)?(?P<offset>(?:\+|(?<=utc|gmt)-)\d\d?(?::?\d\d)?)?)"
    r"(?P<after>\D*)",
    re.IGNORECASE,
)
# "09:00-17:00" is a range, so a bare negative offset counts only after seconds.
_ISO = re.compile(r"\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?")
# With one of these words, the digits alone do not tell the hour.
_DAY_PARTS = re.compile(
    r"noon|evening|night|abend|mittag|nacht|soir|midi|tarde|noche|noite|sera|pomeriggio|вечер|дня"
    r"|午後|下午|晚|오후|مساء|\bم\b|\bp\.?m\b",
    re.IGNORECASE,
)


def read_time(text: str, locale: str) -> str | None:
    """Return a text's only time, with an offset only if the text gives one."""
    text = ascii_digits(text)
    with suppress(ValueError):
        if _ISO.fullmatch(text):
            return time.fromisoformat(text).isoformat()
        if match := _TIME.fullmatch(text):
            return _time(match)
    moment = read_date_time(text, locale)
    return moment.partition("T")[2] if moment else None


def _time(match: re.Match[str]) -> str | None:
    hour, half = int(match["hour"]), (match["half"] or "").lower()
    if half:
        if not 1 <= hour <= 12:
            return None
        hour = hour % 12 + (12 if half == "p" else 0)
    elif not (match["minute"] or match["clock"]) or (
        hour <= 12 and _DAY_PARTS.search(f"{match['before']} {match['after']}")
    ):
        return None
    zone = "Z" if match["utc"] else ""
    if offset := match["offset"]:
        zone = re.sub(r"^([+-])(\d)(?=:|$|\d\d$)", r"\g<1>0\2", offset)
    clock = f"{hour:02}:{match['minute'] or '00'}:{match['second'] or '00'}"
    return time.fromisoformat(clock + zone).isoformat()
