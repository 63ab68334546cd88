"""Keeps scrubbing from taking a piece out of a number or a word, which would leave another."""

import re

import regex

REACH = 40
"""How much of the text on each side of a match is looked at."""

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?|\d{1,3}(?:[.,'’]\d{2,3})*[.,'’]\d{3}(?:[.,]\d+)?")
_DIGITS_BEFORE = re.compile(r"(?:\d+[.,'’]?)*+$")
_DIGITS_AFTER = re.compile(r"(?:[.,'’]?\d+)*")
_GROUPS_BEFORE = re.compile(r"(?<![\d.,/:-])\d{1,3}(?:[ \xa0\u202f]\d{3})*[ \xa0\u202f]$")
_GROUPS_AFTER = re.compile(r"(?:[ \xa0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)")
_CURRENCY_BEFORE = regex.compile(r"(?<!\d\s?)(?:\p{Sc}|\b(?P<code>[A-Z]{3}))[ \xa0]?$")
_CURRENCY_AFTER = regex.compile(
    r"[,.:][-–]|[ \xa0\u202f]?(?:[\p{Sc}円元원]|(?:(?P<code>[A-Z]{3})|kr|zł|Kč|Ft|lei)\b)(?!\s?\d)"
)
_ESCAPE_BEFORE = re.compile(r"(?:%[\da-fA-F]{2}|\\[nrt]|\\u[\da-fA-F]{4})$")
_WORD_CHARACTER = regex.compile(r"[\d\p{Lu}\p{Ll}]")
_MARKDOWN = str.maketrans("", "", "*\\")


def is_part_of_another(before: str, found: str, after: str) -> bool:
    """Return whether a short secret's characters only happen to be in a word, number or price."""
    before = "" if _ESCAPE_BEFORE.search(before) else before
    if any(
        len(_WORD_CHARACTER.findall(e)) == 2
        for e in (before[-1:] + found[0], found[-1] + after[:1])
    ):
        return True
    if not found.isdecimal():
        return False
    before, after = before.translate(_MARKDOWN), after.translate(_MARKDOWN)
    left, right = _digits_beside(before, after)
    if (left or right) and _NUMBER.fullmatch(left + found + right):
        return True
    more_left, more_right = rest_of_number(before, found, after)
    signs = (
        _CURRENCY_BEFORE.search(before[: len(before) - more_left]),
        _CURRENCY_AFTER.match(after[more_right:]),
    )
    from babel.numbers import is_currency  # Slow to import, and only a short secret needs it.

    return any(sign and (not sign["code"] or is_currency(sign["code"])) for sign in signs)


def rest_of_number(before: str, found: str, after: str) -> tuple[int, int]:
    """Return how many characters before and after a secret belong to one number with it."""
    if not re.fullmatch(r"\d[\d\s.,-]*", found):
        return 0, 0
    left, right = _digits_beside("" if _ESCAPE_BEFORE.search(before) else before, after)
    if not _NUMBER.fullmatch(left + re.sub(r"[\s-]", "", found) + right):
        left = right = ""  # A list, as in a line of CSV.
    if len(found) == 3 and not left and (groups := _GROUPS_BEFORE.search(before)):
        left = groups[0]
    if len(found) <= 3 and not right and (groups := _GROUPS_AFTER.match(after)):
        right = groups[0]
    return len(left), len(right)


def _digits_beside(before: str, after: str) -> tuple[str, str]:
    left, right = _DIGITS_BEFORE.search(before), _DIGITS_AFTER.match(after)
    return left[0] if left else "", right[0] if right else ""
