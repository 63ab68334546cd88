"""Shows a count of days as a date, a time or a duration."""

from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal

from babel.dates import get_day_names, get_month_names

from django_browser_ops.reading.documents.office.number_formats.codes import Token

_SECONDS = {"h": 3_600, "m": 60, "s": 1}
_DAY = 86_400
_FALSE_LEAP_DAY = 60
"""Excel counts a 29 February 1900."""


def date_text(days: Decimal, tokens: list[Token], *, is_1904: bool) -> str:
    """Return the text, or raise ``ValueError`` or ``OverflowError`` if the number is no date."""
    kinds = [each.kind for each in tokens]
    if days < 0 and "elapsed" not in kinds:
        raise ValueError("A date is never negative.")
    if days < 1 and not is_1904 and any(k == "date" and t[0] in "yYdD" for k, t in tokens):
        raise ValueError("The first day is 1.")
    places = kinds.count("digit")
    exact = (abs(days) * _DAY).quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    seconds, decimals = int(exact), iter(f"{exact:f}".partition(".")[2])
    epoch = datetime(1904, 1, 1) if is_1904 else datetime(1899, 12, 30 + (days < _FALSE_LEAP_DAY))
    moment = epoch + timedelta(seconds=seconds)
    if "era" in kinds:
        # The years of another calendar.
        return moment.isoformat(" ").removesuffix(" 00:00:00")
    minutes, parts = _minutes(tokens), ["-" * (days < 0)]
    for index, (kind, text) in enumerate(tokens):
        if kind == "digit":
            text = next(decimals)
        elif kind == "elapsed":
            text = str(seconds // _SECONDS[text[0].lower()]).zfill(len(text))
        elif kind == "noon":
            text = text.split("/")[moment.hour >= 12]
        elif index in minutes:
            text = str(moment.minute).zfill(len(text))
        elif kind == "date":
            text = _field(moment, text.lower(), has_noon="noon" in kinds)
        parts.append(text)
    return "".join(parts)


def _minutes(tokens: list[Token]) -> set[int]:
    """Return where an ``m`` means minutes, as it does after hours or before seconds."""
    fields = {i: t.text.lower() for i, t in enumerate(tokens) if t.kind in ("date", "elapsed")}
    letters = f" {''.join(text[0] for text in fields.values())} "
    return {
        index
        for place, (index, text) in enumerate(fields.items())
        if text in ("m", "mm") and (letters[place] == "h" or letters[place + 2] == "s")
    }


def _field(moment: datetime, code: str, *, has_noon: bool) -> str:
    letter, size = code[0], len(code)
    if letter == "y":
        return str(moment.year)[-2 if size <= 2 else 0 :]
    if letter == "m" and size > 2:
        month: str = get_month_names("wide", locale="en")[moment.month]
        return month[: {3: 3, 5: 1}.get(size)]
    if letter == "d" and size > 2:
        day: str = get_day_names("wide", locale="en")[moment.weekday()]
        return day[: 3 if size == 3 else None]
    hour = (moment.hour % 12 or 12) if has_noon else moment.hour
    number = {"m": moment.month, "d": moment.day, "h": hour, "s": moment.second}[letter]
    return str(number).zfill(min(size, 2))
