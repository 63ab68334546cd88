"""Telling that a value is only a number or a price, and which."""

import re
from typing import Any

_AMOUNT = re.compile(
    r"(?:\w{1,20}: )?\W{0,4}(?:[A-Z]{1,3}\W{1,2}|[A-Z]{3})?"
    r"\d[\d.,' \xa0\u202f]{0,30}(?:[A-Z]{3}|kr|zł|Kč|Ft|円|元)?\W{0,4}"
)
_NUMBER = re.compile(r"(-?)(\d+(?:,\d\d(?=,\d)|[.,' \xa0\u202f]\d{3}(?!\d))*)(?:[.,](\d+))?")


def is_amount(value: Any) -> bool:
    """Return whether a value says how much, and leaves it to its place to say of what."""
    return type(value) in (int, float) or bool(isinstance(value, str) and _AMOUNT.fullmatch(value))


def number_in(value: Any) -> float | None:
    """Return a number, or the first one in a text such as ``"1.299,00 €"``."""
    if type(value) in (int, float):
        return float(value)
    if not isinstance(value, str) or not (found := _NUMBER.search(value[:200])):
        return None
    sign, whole, fraction = found.groups("0")
    if whole.startswith(("0.", "0,")):
        whole, fraction = "0", whole[2:5]
    return float(f"{sign}{''.join(filter(str.isdecimal, whole))}.{fraction}")
