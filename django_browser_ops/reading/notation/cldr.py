"""Collects the currencies and their signs from Babel's copy of the Unicode CLDR.

That loads hundreds of locales and takes about a second, so the result is kept in
``currencies.json``. Refresh it with ``python -m django_browser_ops.reading.notation.cldr``.
"""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import babel
from babel import Locale, localedata
from babel.core import get_global
from babel.languages import get_official_languages
from babel.numbers import get_currency_name, get_currency_precision, get_currency_symbol

# Pages go on showing a currency for years after it is withdrawn.
WITHDRAWN_SINCE = (2020, 1, 1)


def currency_table() -> dict[str, Any]:
    """Return each currency's number of decimals, and its signs at home and in English."""
    signs: dict[str, set[str]] = defaultdict(set)
    for territory, currencies in get_global("territory_currencies").items():
        for code, _, end, is_tender in currencies:
            if is_tender and (end is None or end >= WITHDRAWN_SINCE):
                signs[code].add(get_currency_symbol(code, "en"))
                signs[code].update(_signs_at_home(code, territory))
    return {
        "source": "Unicode CLDR, (c) Unicode, Inc., under the Unicode License v3",
        "babel": babel.__version__,
        "currencies": {
            code: {
                "decimals": get_currency_precision(code),
                "signs": sorted(set(map(_bare, signs[code])) - {code, ""}),
            }
            for code in sorted(signs)
        },
    }


def _signs_at_home(code: str, territory: str) -> Iterator[str]:
    """Yield a currency's symbol, and its names of one word, in a territory's languages."""
    for language in get_official_languages(territory, de_facto=True):
        if localedata.exists(name := f"{language}_{territory}"):
            locale = Locale.parse(name)
            yield get_currency_symbol(code, locale)
            names = (get_currency_name(code, count, locale) for count in (None, 1, 2, 5))
            yield from filter(str.isalpha, names)


def _bare(sign: str) -> str:
    """Return a sign without the final dot and the invisible marks that pages may leave out."""
    return " ".join(sign.strip(".\u200b\u200e\u200f").split())


if __name__ == "__main__":
    text = json.dumps(currency_table(), ensure_ascii=False).replace('}, "', '},\n"')
    Path(__file__).with_name("currencies.json").write_text(f"{text}\n", encoding="utf-8")
