"""Numbers and prices, in the notation of their language."""

import re
import unicodedata
from decimal import Decimal

# Past this many digits, a run is an identifier that no JSON reader would keep exact.
MAX_DIGITS = 30

_COMMA_LANGUAGES = (
    "af az be bg bs ca cs da de el es et eu fi fo fr gl hr hu hy id is it ka kk ky lb lt lv mk "
    "nb nl nn no pl pt ro ru sk sl sq sr sv tr uk uz vi"
)
_POINT_LOCALES = (
    "am ar bn cy en fa fil ga gu he hi ja kn ko ml mr ms mt my ne pa si sw ta te th tl ur zh "
    "de-ch de-li it-ch es-419 es-do es-gt es-hn es-mx es-ni es-pa es-pe es-pr es-sv es-us"
)
_DECIMAL_MARKS = dict.fromkeys(_COMMA_LANGUAGES.split(), ",") | dict.fromkeys(
    _POINT_LOCALES.split(), "."
)
# Right-to-left text has these invisible marks around its numbers and signs.
DIRECTION_MARKS = "\u200e\u200f\u061c"
_SPELLINGS = str.maketrans("−–－\u2010\u2011’٫٬，．", "-----'.,,.", DIRECTION_MARKS)

_NUMBER = re.compile(
    r"\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|(?<![\w.,])[.,]\d+(?:[.,]\d+)*"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '])(?:\d{2,3}\1)*\d{3}")
_EXPONENT = re.compile(r"[-+]?\d{1,17}(?:\.\d{1,17})?[eE][-+]?\d{1,2}")
_MYRIAD = "[万萬億亿千만억천]"
_MAGNITUDE_WORDS = (
    r"thousands?|tausend|tsd|duizend|tys|tysi[ąę]\w+|ribu|nghìn|ngàn"
    r"|(?:[mb]|tr)il+(?:[oó]n|[hijy](?:[oó]n|oen|[aá]rd|ão|ões))\w*|mio|mrd|mln|mld"
    r"|lakhs?|crores?|juta|triệu|tỷ|тыс\w*|тис|млн|млрд|миллион\w*|миллиард\w*"
)
MAGNITUDE = re.compile(
    rf"(?:[kKMB]|bn|mn)\b| ?{_MYRIAD}(?: ?\d[\d,]{{0,5}}{_MYRIAD}?){{0,4}}"
    rf"| ?(?i:{_MAGNITUDE_WORDS})\b"
    # With a capital or a hyphen, these begin names.
    r"| ?(?:mil|mila|mille|tis|rb|jt)\b(?!-)"
)
# Where "mil" is a distance.
_MILE_LANGUAGES = ("nb", "nn", "no", "sv", "tr")
# The "1万" of "1万2800円", without which the rest is another number.
_LEADING_MAGNITUDE = re.compile(rf"\d{_MYRIAD} ?$")
_FOOTNOTES = re.compile(r"(?<=[\d%])(?: ?\[\d{1,3}\])+$")
# With no language to go by, a comma after one of these symbols still marks thousands.
_THOUSANDS = re.compile(r"(?<!R)[$£¥₹]\d+,")
# A dash that follows a word, or has a space on both sides, joins or separates.
_MINUS = re.compile(r"(?:^- ?|[\s:(]-)(?:[A-Z]{0,3}[^\w\s-]|[A-Z]{3})? ?$|[^\w\s] ?-$")


def read_number(text: str, locale: str) -> float | int | None:
    amount = _amount(text, locale)
    if amount is None:
        return None
    is_too_big_for_a_float = abs(amount) > 2**53 and amount == int(amount)
    return int(amount) if is_too_big_for_a_float else float(amount)


def read_integer(text: str, locale: str) -> int | None:
    amount = _amount(text, locale)
    return int(amount) if amount is not None and amount == int(amount) else None


def plainly_spelled(text: str) -> str:
    """Write the digits, separators and minus signs of any script in ASCII."""
    return ascii_digits(text.translate(_SPELLINGS))


def ascii_digits(text: str) -> str:
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)


def _amount(text: str, locale: str) -> Decimal | None:
    if _EXPONENT.fullmatch(text):
        return Decimal(text)
    text = _FOOTNOTES.sub("", plainly_spelled(text))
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
    if text[0] + text[-1] == "()" and _is_currency(before[1:].strip() or after[:-1].strip()):
        return None
    amount = _unsigned(
        match[0], _decimal_mark(locale) or ("." if _THOUSANDS.search(text) else None)
    )
    return amount.copy_negate() if amount and _MINUS.search(before) else amount


def _the_number(text: str) -> re.Match[str] | None:
    """Return the text's only number, or its only price when words set the others apart."""
    matches = list(_NUMBER.finditer(text))
    if len(matches) <= 1:
        return next(iter(matches), None)
    gaps = _NUMBER.split(text)
    if any(re.fullmatch(r"\W*(?:to|bis|à|a)?\W*", gap) and "(" not in gap for gap in gaps[1:-1]):
        return None
    prices = [
        match
        for match, before, after in zip(matches, gaps, gaps[1:], strict=False)
        if any(_is_currency(word) for word in before.split()[-1:] + after.split()[:1])
    ]
    return prices[0] if len({match[0] for match in prices}) == 1 else None


def _is_currency(word: str) -> bool:
    from price_parser import Price  # Few numbers need it, and it takes over 1 MB.

    # price-parser also finds the rand's "R" inside "Rated".
    word = word.strip("().,;:*")
    return Price.fromstring(word).currency in (word, f"{word}.")


def _decimal_mark(locale: str) -> str | None:
    return _DECIMAL_MARKS.get(locale) or _DECIMAL_MARKS.get(locale.partition("-")[0])


def _unsigned(digits: str, decimal_mark: str | None) -> Decimal | None:
    """The language only settles "1,234" and "1.234"; any other spelling speaks for itself."""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        if decimal_mark is None:
            return None
        is_whole = decimal_mark not in digits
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
