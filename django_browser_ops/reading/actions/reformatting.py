"""Tells a field that only reformatted what was typed from one that lost or changed some of it."""

import re
import unicodedata
from decimal import Decimal

from django_browser_ops.reading.notation.currencies import SIGN

_GROUPING = re.compile(r"[\s\-–./()_+]")
_UNIT = re.compile(rf"{SIGN}|%")
_NOTATIONS = {
    ".": re.compile(r"-?(\d{1,3}([, '’]\d{2,3}){0,9}[, '’]\d{3}|\d{0,40})(\.\d{1,40})?"),
    ",": re.compile(r"-?(\d{1,3}([. '’]\d{3}){1,9}|\d{0,40})(,\d{1,40})?"),
}
_SHORTEST_PHONE_NUMBER = 7
_LONGEST_CALLING_CODE = 3


def is_same_value(typed: str, held: str) -> bool:
    """Return whether two texts differ only in case, spacing, grouping or a number's notation."""
    if _plain(held) in (_plain(typed), _plain(re.sub(r"[\r\n]", "", typed))):
        return True
    if not re.search(r"\d", typed) or "@" in typed:
        return False
    # A leading zero belongs to a code, such as a postcode, and must not be lost.
    is_code = re.match(r"\s*0\d", typed)
    if not is_code and (wanted := _numbers(typed)) and (found := _numbers(held)):
        return bool(wanted & found)
    before, after = (_GROUPING.sub("", _plain(text)) for text in (typed, held))
    national = before.removeprefix("0")  # A calling code takes the place of the trunk prefix.
    if held.startswith("+") and len(before) >= _SHORTEST_PHONE_NUMBER:
        for number in (before, national):
            if after.endswith(number):
                return len(after) - len(number) <= _LONGEST_CALLING_CODE
    return before == after


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _numbers(text: str) -> set[Decimal]:
    """Return what a text is worth with a point, and with a comma, as its decimal mark."""
    bare = _plain(_UNIT.sub("", text))
    return {
        Decimal(re.sub(rf"[^\d{mark}-]", "", bare).replace(",", "."))
        for mark, notation in _NOTATIONS.items()
        if bare.strip("-") and notation.fullmatch(bare)
    }
