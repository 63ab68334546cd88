"""The patterns of a written number and of a sum of money, and the decimal mark of a language."""

import re
from functools import lru_cache

from django_browser_ops.reading.notation.currencies import SIGN

# Right-to-left text has these invisible marks around its numbers and signs.
DIRECTION_MARKS = "\u200e\u200f\u061c"
# What may stand between a number and its sign.
GAP = rf"[{DIRECTION_MARKS}]?\s?[{DIRECTION_MARKS}]?"

# Digits with their separators. Each repetition is bounded, so that a search takes linear time.
NUMBER = (
    r"(?:\d{1,3}(?:[ '’]\d{3}(?!\d)){1,12}(?:[.,]\d{1,40})?"
    r"|\d{1,40}(?:[.,．٫]\d{1,40}|[，٬]\d{3}(?!\d)){0,12})"
)

# A number with a sign before or after it.
MONEY = rf"(?:-?{SIGN}\.?{GAP}-?{NUMBER}|-?(?<!\d){NUMBER}{GAP}{SIGN})"

MYRIAD = "[万萬億亿千만억천]"
_MAGNITUDE_WORDS = (
    r"thousands?|tausend|tsd|duizend|tys|tysi[ąę]\w+|ribu|nghìn|ngàn"
    r"|(?:[mb]|tr)il+(?:[oó]n|[hijy](?:[oó]n|oen|[aá]rd|ão|ões))\w*|mio|mrd|mln|mld"
    r"|lakhs?|crores?|juta|triệu|tỷ|тыс\w*|тис|млн|млрд|миллион\w*|миллиард\w*"
)
# A word or letter that multiplies the number before it, such as the "k" of "450k".
MAGNITUDE = re.compile(
    rf"(?:[kKMB]|bn|mn)\b| ?{MYRIAD}(?: ?\d[\d,]{{0,5}}{MYRIAD}?){{0,4}}"
    rf"| ?(?i:{_MAGNITUDE_WORDS})\b"
    # With a capital or a hyphen, these words begin names: "Mila", "mille-feuille".
    r"| ?(?:mil|mila|mille|tis|rb|jt)\b(?!-)"
)

_SPELLINGS = str.maketrans("−–－\u2010\u2011’٫٬，．", "-----'.,,.", DIRECTION_MARKS)
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:-[a-z]{4})?(?:-([a-z]{2}|\d{3}))?(?:-|$)")


def plainly_spelled(text: str) -> str:
    """Return a text with the digits, separators and minus signs of any script in ASCII."""
    return ascii_digits(text.translate(_SPELLINGS))


def ascii_digits(text: str) -> str:
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), text)


def decimal_mark(locale: str) -> str | None:
    """Return the decimal mark of a lower-case language tag, or None if Babel doesn't know it."""
    tag = _LANGUAGE_TAG.match(locale)
    return _decimal_mark(tag[1], (tag[2] or "").upper()) if tag else None


@lru_cache(maxsize=256)
def _decimal_mark(language: str, region: str) -> str | None:
    # Imported late, since only a number such as "1,234" needs its language.
    from babel import Locale, localedata
    from babel.core import get_global
    from babel.numbers import get_decimal_symbol

    if not localedata.exists(language):
        # Pages still use old codes, such as "iw" for Hebrew.
        language = get_global("language_aliases").get(language, language)
    name = next(filter(localedata.exists, (f"{language}_{region}", language)), None)
    return get_decimal_symbol(Locale.parse(name)) if name else None
