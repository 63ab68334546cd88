"""Shows a number or a date as its cell's format in Excel says."""

import re
from collections.abc import Mapping

import xlfmt
from xlrd.formatting import std_format_strings

GENERAL = "General"

# xlfmt takes the dots of a date such as dd.mm.yyyy for decimal points, unless they are escaped.
_DOT_IN_DATE = re.compile(r'("[^"]*"|\[[^]]*]|\\.)|(?<=[dmyh])\.|(?<=s)\.(?!0)', re.IGNORECASE)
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
    """Return a cell's text. A value that its format cannot show is given as a plain number."""
    if code.lower() in (GENERAL.lower(), "@", ""):
        # Excel rounds these to the column's width, which would turn a barcode into 4.00638E+12.
        return _plain(value)
    try:
        escaped = _DOT_IN_DATE.sub(lambda found: found[1] or r"\.", code)
        text = str(xlfmt.format_value(value, escaped, date1904=is_1904))
    except (ArithmeticError, ValueError):
        text = "#"
    return _plain(value) if set(text) == {"#"} else text


def _plain(value: float) -> str:
    return f"{value:.15g}"
