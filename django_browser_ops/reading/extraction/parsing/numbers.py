"""Parses the one number or price in a text, in the notation of its language."""

import re
import unicodedata
from decimal import Decimal

from django_browser_ops.reading.notation.currencies import currency_in, may_be_sign
from django_browser_ops.reading.notation.grammar import (
    MAGNITUDE,
    MYRIAD,
    NUMBER,
    decimal_mark,
    plainly_spelled,
)

# A longer number is an identifier, which no JSON reader would keep exact.
MAX_DIGITS = 30

_NUMBER = re.compile(rf"{NUMBER}|(?<![\w.,])[.,]\d+(?:[.,]\d+)*")
# Most numbers are written like this, which means the same in every language.
_PLAIN = re.compile(r"[$€£]?([0-9]{1,15}(?:\.[0-9]{1,2})?)")
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '])(?:\d{2,3}\1)*\d{3}")
_EXPONENT = re.compile(r"[-+]?\d{1,17}(?:\.\d{1,17})?[eE][-+]?\d{1,2}")
# In these languages "mil" is a distance, not a thousand.
_MILE_LANGUAGES = ("nb", "nn", "no", "sv", "tr")
# Matches the "1万" of "1万2800円", which must not be read as 2800.
_LEADING_MAGNITUDE = re.compile(rf"\d{MYRIAD} ?$")
_FOOTNOTES = re.compile(r"(?<=[\d%])(?: ?\[\d{1,3}\])+$")
# With no language to go by, a comma after one of these symbols still marks thousands.
_THOUSANDS = re.compile(r"(?<!R)[$£¥₹]\d+,")
# South Africa's official decimal mark is a comma, but its shops also write "R1,299".
_RAND = re.compile(r"(?<!\w)R ?$")
# Shops on the Continent write 19.99 as "19€99", and 0.79 as "-,79 €".
_EURO_AS_MARK = re.compile(r"(?<=\d)€(\d\d)(?![\d.,€%])")
_DASH_AS_ZERO = re.compile(r"(?<![\w.,])[-—](?=[.,]\d\d(?!\d))")
# A dash that follows a word, or has a space on both sides, is not a minus sign.
_MINUS = re.compile(r"(?:^- ?|[\s:(]-)(?:[A-Z]{0,3}[^\w\s-]|[A-Z]{3})? ?$|[^\w\s] ?-$")


def read_number(text: str, locale: str) -> float | int | None:
    amount = read_decimal(text, locale)
    if amount is None:
        return None
    is_too_big_for_a_float = abs(amount) > 2**53 and amount == int(amount)
    return int(amount) if is_too_big_for_a_float else float(amount)


def read_integer(text: str, locale: str) -> int | None:
    amount = read_decimal(text, locale)
    return int(amount) if amount is not None and amount == int(amount) else None


def read_exact_number(text: str, locale: str) -> float | int | str | None:
    """Return a number, or its digits as a string if a float would lose some."""
    number, amount = read_number(text, locale), read_decimal(text, locale)
    return number if number is None or Decimal(str(number)) == amount else str(amount)


def read_decimal(text: str, locale: str) -> Decimal | None:
    if plain := _PLAIN.fullmatch(text):
        return Decimal(plain[1])
    if _EXPONENT.fullmatch(text):
        return Decimal(text)
    text = _FOOTNOTES.sub("", plainly_spelled(text))
    text = _EURO_AS_MARK.sub(r",\1 €", text)
    if currency_in(text) and not re.search("[$£]", text):
        text = _DASH_AS_ZERO.sub("0", text)
    match = _the_number(text)
    if match is None or sum(map(str.isdigit, match[0])) > MAX_DIGITS:
        return None
    before, after = text[: match.start()], text[match.end() :]
    if locale.partition("-")[0] in _MILE_LANGUAGES:
        after = re.sub(r"^ ?mil\b", "", after)
    if MAGNITUDE.match(after) or _LEADING_MAGNITUDE.search(before):
        return None
    if any(unicodedata.name(c, "").startswith("VULGAR") for c in text):
        return None
    # Brackets make an amount negative in accounts, and nowhere else.
    if text[0] + text[-1] == "()" and may_be_sign(before[1:].strip() or after[:-1].strip()):
        return None
    notation = "en" if _RAND.search(before) else locale
    amount = _unsigned(match[0], notation, "." if _THOUSANDS.search(text) else None)
    if amount and _is_in_cents(match, locale):
        amount = amount.scaleb(-2)
    return amount.copy_negate() if amount and _MINUS.search(before) else amount


def _is_in_cents(number: re.Match[str], locale: str) -> bool:
    """Return whether a number counts hundredths, as in "79¢" or "79p" but not "$0.79¢"."""
    before, after = number.string[: number.start()], number.string[number.end() :]
    # With more digits, "p" is a screen's resolution.
    is_pence = locale == "en-gb" and len(number[0]) <= 2 and re.match(r"p\b(?!\.m)", after)
    return bool(is_pence or re.match(" ?[¢￠]", after)) and not before.rstrip().endswith(("$", "£"))


def _the_number(text: str) -> re.Match[str] | None:
    """Return the text's only number.

    Of several, return the only price, unless they form a range.
    """
    matches = list(_NUMBER.finditer(text))
    if len(matches) <= 1:
        return next(iter(matches), None)
    gaps = _NUMBER.split(text)
    if any(re.fullmatch(r"\W*(?:to|bis|à|a)?\W*", gap) and "(" not in gap for gap in gaps[1:-1]):
        return None
    prices = [
        match
        for match, before, after in zip(matches, gaps, gaps[1:], strict=False)
        if any(may_be_sign(word) for word in before.split()[-1:] + after.split()[:1])
    ]
    return prices[0] if len({match[0] for match in prices}) == 1 else None


def _unsigned(digits: str, locale: str, likely_mark: str | None) -> Decimal | None:
    """Return the value of some digits and their separators, or None if it is unclear.

    Only "1,234" and "1.234" need a decimal mark: the locale's, or else the likely one.
    """
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        if (mark := decimal_mark(locale) or likely_mark) is None:
            return None
        is_whole = mark not in digits
    else:
        is_whole = digits.isdigit() or bool(_GROUPED.fullmatch(digits))
    if is_whole:
        return Decimal(re.sub(r"\D", "", digits))
    parts = re.fullmatch(r"(.*)([.,])(\d+)", digits)
    if parts is None:
        return None
    whole, mark, fraction = parts.groups()
    if mark in whole or not (re.fullmatch(r"\d*", whole) or _GROUPED.fullmatch(whole)):
        return None
    return Decimal(re.sub(r"\D", "", whole) + "." + fraction)
