"""Shows a cell's value as its format in Excel says (ECMA-376, part 1, 18.8.31)."""

from collections.abc import Mapping
from decimal import Decimal

from xlrd.formatting import std_format_strings

from django_browser_ops.reading.documents.office.number_formats.codes import Token, sections_of
from django_browser_ops.reading.documents.office.number_formats.dates import date_text
from django_browser_ops.reading.documents.office.number_formats.numbers import number_text, plain

GENERAL = "General"

_ISO_DATE = "yyyy-mm-dd"
# Excel draws these in the manner of whoever opens the file, so they get one that is unambiguous.
_LOCAL_FORMATS = {
    14: _ISO_DATE,
    22: f"{_ISO_DATE} hh:mm",
    **dict.fromkeys([*range(27, 32), 36, *range(50, 59)], _ISO_DATE),
    **dict.fromkeys(range(32, 36), "hh:mm:ss"),
}


def format_code(number: int, declared: Mapping[int, str]) -> str:
    """Return the format of a number that the workbook declares, or that is built in."""
    return (
        _LOCAL_FORMATS.get(number)
        or declared.get(number)
        or std_format_strings.get(number, GENERAL)
    )


def shown(value: float, code: str, *, is_1904: bool) -> str:
    """Return a number's text. One that its format cannot show is given as a plain number."""
    # Excel keeps 15 digits, but other programs write longer identifiers as numbers.
    number = Decimal(f"{value:.16g}" if 1e15 <= abs(value) < 1e16 else f"{value:.15g}")
    try:
        sections = [each for each in sections_of(code)[:3] if not each.is_text]
        section = next((each for each in sections if each.applies_to(number)), None)
        if section is None:
            return plain(number)
        if section.is_date:
            return date_text(number, section.tokens, is_1904=is_1904)
        text = number_text(abs(number), section.tokens)
        has_minus = number < 0 and not section.shows_sign and any(c in text for c in "123456789")
        return f"-{text.lstrip()}" if has_minus else text
    except (ArithmeticError, ValueError):
        return plain(number)


def shown_text(text: str, code: str) -> str:
    """Return a cell's text with what its format puts around it."""
    tokens = next((each.tokens for each in sections_of(code) if each.is_text), None)
    if not (text and tokens):
        return text
    first = tokens.index(Token("@", "@"))
    return "".join(text if index == first else each.text for index, each in enumerate(tokens))
