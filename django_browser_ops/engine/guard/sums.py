"""Reads the sums of money in a text.

This reader is the guard's own, so that tuning extraction cannot change what is paid. Where a number
can be read in two ways, it takes the larger.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from importlib.resources import files

from django_browser_ops.values.money import Money

_TABLE = json.loads(
    files("django_browser_ops.reading.notation").joinpath("currencies.json").read_bytes()
)["currencies"]
_DOLLARS = " ".join(code for code, entry in _TABLE.items() if "$" in entry["signs"])
# Signs that shops use and CLDR lacks, or that it gives to fewer currencies than use them.
_EVERYDAY = f"""
    dollar dollars Dollar Dollars: {_DOLLARS} | peso pesos: ARS CLP COP CUP DOP MXN PHP UYU
    | pound pounds Pfund: GBP | franc francs Franken Fr SFr: CHF | Euros EURO: EUR | zl zloty: PLN
    | Kr kronor kroner :-: DKK ISK NOK SEK | ,- .-: CHF CZK DKK EUR NOK SEK | ¥: CNY | yen: JPY
    | 元: CNY TWD | yuan RMB: CNY | 원 won: KRW | Rs ₨ rupees: INR LKR MUR NPR PKR | TL: TRY
    | руб р: RUB BYN | грн: UAH | lei Lei: RON MDL | дин din: RSD | đ VNĐ: VND | ש"ח ש״ח: ILS
    | ريال ریال ﷼: IRR OMR QAR SAR YER | درهم Dhs: AED MAD | جنيه E£: EGP | KSh: KES | C$ CDN$: CAD
    | AU$: AUD | S$ SG$: SGD | Mex$: MXN | U$S: USD | ₿ BTC: BTC | R: ZAR
    | credit credits: credits | coins: coins | tokens: tokens
"""
_WORDS_TOO = frozenset({"ALL", "AMD", "BSD", "CUP", "KGS", "KM", "TOP"})
"""Beside a number, these are more often words than signs."""


def _currencies_by_sign() -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    for code, entry in _TABLE.items():
        for sign in (code, *entry["signs"]):
            if not (len(sign) == 1 and sign.isascii() and sign.isalpha()):
                found[sign].add(code)
    for entry in _EVERYDAY.split("|"):
        signs, _, codes = entry.rpartition(": ")
        for sign in signs.split():
            found[sign].update(codes.split())
    return {sign: frozenset(codes) for sign, codes in found.items() if sign not in _WORDS_TOO}


_CURRENCIES = _currencies_by_sign()
_DASHES = (":-", ",-", ".-")
LETTER = "[A-Za-zÀ-ɏΆ-ώА-я]"
"""A letter of a script that puts spaces between its words."""
EDGE = f"(?!(?<={LETTER}){LETTER})"
"""Matches anywhere but inside such a word."""


def _any_sign(*, but: tuple[str, ...]) -> str:
    signs = sorted(_CURRENCIES.keys() - set(but), key=len, reverse=True)
    # Shops also write "AU$" as "AU $".
    spelled = "|".join(re.sub(r"(?<=[A-Z])(?=\\\$)", " ?", re.escape(sign)) for sign in signs)
    initials = re.escape("".join(sorted({sign[0] for sign in signs})))
    return f"(?=[{initials}]){EDGE}(?:{spelled}){EDGE}"


_BEFORE = _any_sign(but=(*_DASHES, "credit", "credits", "won", "р"))
_AFTER = _any_sign(but=("R",))
_SIGN = re.compile(_BEFORE)
NUMBER = r"(?<![\d.,'])(?:\d{1,3}(?:[ ']\d{3}(?!\d)){1,6}|\d++)(?:[.,]\d++)*+"
_SUM = re.compile(
    rf"(?:(?:(?P<code>{_BEFORE}) ?)??(?P<before>{_BEFORE})\.?[ ):]{{0,3}}-?)?(?P<number>{NUMBER})"
    # In "1 $20.00", the sign belongs to the number after it.
    rf"(?:(?: ?(?P<after>{_AFTER})(?! ?\d[\d.,]*+(?! ?{_AFTER})))(?: (?P<late>[A-Z]{{3}})\b)?)?"
)
_LONGEST_NUMBER = 40


@dataclass(frozen=True, slots=True)
class Sum:
    """A sum of money, and its place in a text."""

    money: Money
    start: int
    end: int


def sums_in(text: str, *, bare: bool = False) -> list[Sum]:
    """Return the numbers that have a currency's sign, and with ``bare`` the others too."""
    found = (_sum(match) for match in _SUM.finditer(text))
    return [each for each in found if bare or each.money.currencies]


def without(text: str, sums: list[Sum], mark: str = " ") -> str:
    """Return a text with a mark in place of each of its sums."""
    starts, ends = [0, *(each.end for each in sums)], [*(each.start for each in sums), len(text)]
    return mark.join(text[start:end] for start, end in zip(starts, ends, strict=True))


def signs_in(text: str) -> list[frozenset[str]]:
    """Return the currencies of each sign in a text, whether or not it is beside a number."""
    signs = (sign for sign in _SIGN.findall(text) if len(sign) > 2 or not sign.isalpha())
    return list(map(_currencies, signs))


def without_signs(text: str) -> str:
    return _SIGN.sub(" ", text)


def named_currencies(text: str, language: str) -> set[str]:
    """Return the currencies that a text names beyond doubt: as "CAD", "CA$" or in words."""
    named = {code for codes in signs_in(text) if len(codes) == 1 for code in codes}
    plain = text.casefold().replace("u.s.", "us")
    return named | {code for name, code in _names(language[:2].lower()) if name in plain}


@cache
def _names(language: str) -> list[tuple[str, str]]:
    """Return the currencies' names of several words, in English and in one more language."""
    from babel import Locale, localedata  # Slow to import, and only a shared sign needs it.

    locales = [Locale(each) for each in {"en", language or "en"} if localedata.exists(each)]
    return [
        (name.casefold(), code)
        for locale in locales
        for code, name in locale.currencies.items()
        if code in _TABLE and re.search("[ -]", name)
    ]


def _currencies(sign: str) -> frozenset[str]:
    return _CURRENCIES.get(sign) or _CURRENCIES[sign.replace(" ", "")]


def _sum(match: re.Match[str]) -> Sum:
    signs = [match[name] for name in ("code", "before", "after") if match[name]]
    late = match["late"] if match["late"] in _CURRENCIES else None
    each = [_currencies(sign) for sign in [*signs, *filter(None, [late])]]
    # Signs that contradict each other, as in "€20 USD", stand for no currency that can be allowed.
    currencies = frozenset.intersection(*each) or frozenset({"?"}) if each else frozenset()
    end = match.end("after") if match["late"] and not late else match.end()
    return Sum(Money(_amount(match["number"], currencies), currencies), match.start(), end)


def _amount(number: str, currencies: frozenset[str]) -> Decimal:
    *groups, last = re.split("[ '.,]", number[:_LONGEST_NUMBER])
    mark = number[-len(last) - 1] if groups else ""
    has_thousandths = bool(currencies) and all(
        _TABLE.get(code, {}).get("decimals") == 3 for code in currencies
    )
    is_fraction = len(last) != 3 or groups == ["0"] or (has_thousandths and mark == ".")
    is_decimal = mark in (".", ",") and number.count(mark) == 1 and is_fraction
    return Decimal(f"{''.join(groups)}{'.' if is_decimal else ''}{last}".rstrip("."))
