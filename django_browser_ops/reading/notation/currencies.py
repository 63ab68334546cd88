"""The signs with which pages write currencies, and the ISO 4217 code that each stands for.

A sign is a symbol, a code or a name: "€", "EUR" or "euros". The signs come from Babel (see
``cldr.py``). This module lists only where shops depart from that data.
"""

import json
import re
from collections import Counter
from importlib.resources import files

_CURRENCIES = json.loads(files(__package__).joinpath("currencies.json").read_bytes())["currencies"]

# Everyday signs that CLDR lacks, or gives to another currency than a reader would.
_INFORMAL_TEXT = """Eur EUR, EURO EUR, £ GBP, C$ CAD, CDN$ CAD, AU$ AUD, S$ SGD, 원 KRW, грн UAH,
    TL TRY, ש"ח ILS, ש״ח ILS, đ VND, VNĐ VND, тг KZT, KSh KES, RMB CNY, Ft HUF, Rp IDR, RM MYR,
    kn HRK, E£ EGP, £E EGP, L£ LBP, GB£ GBP, UK£ GBP, JP¥ JPY, SG$ SGD, Mex$ MXN, AR$ ARS, CL$ CLP,
    COL$ COP, $U UYU, U$S USD, J$ JMD, TT$ TTD, N$ NAD, BZ$ BZD, FJ$ FJD"""
# Everyday signs that name no single currency, whatever CLDR says of them.
_VAGUE_TEXT = """¥ ￥ 元 kr Kr Rs ₨ Fr lei Lei руб р. din дин ден KM SR Dhs DH Tk ريال ریال ﷼ درهم
    جنيه تومان ₿"""
# Beside a number, these are more often words or abbreviations: "TOP 10", "AMD 5600", "5 KGS".
_LOOKALIKE_TEXT = """ALL AMD ANG AOA BIF BMD BOB BSD BTN CDF CUC CUP CVE ERN ETB GIP GMD HTG KGS LAK
    LSL MGA MNT MOP MVR NAD NIO SBD SCR SDG SHP SLE SOS SRD SSP STN TMT TOP WST YER Afl B/ КМ"""
_LETTER = "[A-Za-zÀ-ɏΆ-ώА-я]"


def _codes_by_sign() -> dict[str, str | None]:
    """Map each sign to its code, or to None if several currencies share it."""
    pairs = [(sign, code) for code, entry in _CURRENCIES.items() for sign in entry["signs"]]
    uses = Counter(sign for sign, _ in pairs)
    official = {sign: code if uses[sign] == 1 else None for sign, code in pairs}
    return {code: code for code in _CURRENCIES} | official


def _is_lookalike(sign: str) -> bool:
    """Return whether an official sign usually means something else, as "K" and "Le" do."""
    is_short = sign.isalpha() and len(sign) <= 2 and sign.isascii()
    return is_short or sign in _LOOKALIKE_TEXT.split()


_OFFICIAL = _codes_by_sign()
_CODES: dict[str, str | None] = {
    **{sign: code for sign, code in _OFFICIAL.items() if not _is_lookalike(sign)},
    **dict(re.findall(r"(\S+) ([A-Z]{3})(?:,|$)", _INFORMAL_TEXT)),
    **dict.fromkeys(_VAGUE_TEXT.split()),
}

# The lookahead lets a search pass over most characters without trying every sign.
_INITIAL = f"(?=[{re.escape(''.join(sorted({sign[0] for sign in _CODES})))}])"
_ANY = "|".join(map(re.escape, sorted(_CODES, key=len, reverse=True)))
_NOT_INSIDE_WORD = f"(?!(?<={_LETTER}){_LETTER})"

# Matches a sign that is not part of a longer word.
SIGN = f"(?:{_INITIAL}{_NOT_INSIDE_WORD}(?:{_ANY}){_NOT_INSIDE_WORD})"

_SIGN = re.compile(SIGN)
# Shops also write "AU$" as "AU $".
_SPACED = re.compile(r"\b([A-Z]{1,3}) (?=[$£¥])")
# A lone "R" is a sign only before a number, and "R134a" is none.
_RAND = re.compile(r"(?<![\w&/-])R ?\d[\d.,]*+(?![\w-])")


def currency_in(text: str) -> str | None:
    """Return the ISO code of a text's currency, or its sign if several currencies share that."""
    text = _SPACED.sub(_closed_up, text[:300])
    signs = _SIGN.findall(text) or _SIGN.findall(text.upper() if len(text) == 3 else "")
    if not signs:
        return "ZAR" if _RAND.search(text) else None
    return next(filter(None, map(_CODES.get, signs)), signs[0])


def _closed_up(letters: re.Match[str]) -> str:
    """Return letters without the space after them, if they and the next symbol make one sign."""
    return letters[1] if letters[1] + letters.string[letters.end()] in _CODES else letters[0]


def is_code(text: str | None) -> bool:
    """Return whether a text is the ISO code of a currency."""
    return text in _CURRENCIES


def may_be_sign(word: str) -> bool:
    """Return whether a whole word can be a sign, even one that often means something else."""
    word = word.strip("().,;:*")
    # Of the single letters, only the rand's is common on the web. The others are units and sizes.
    is_official = word in _OFFICIAL and (len(word) > 1 or word == "R")
    return is_official or word in _CODES or f"{word}." in _CODES


def has_three_decimals(text: str) -> bool:
    """Return whether a text's currency is divided into thousandths, as the Kuwaiti dinar is."""
    code = currency_in(text)
    return is_code(code) and _CURRENCIES[code]["decimals"] == 3
