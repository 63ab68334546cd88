"""How currencies are written, and the ISO 4217 code of each sign that has only one."""

import re

_CODE_TEXT = """AED ARS AUD AZN BAM BDT BGN BHD BRL BYN CAD CHF CLP CNY COP CRC CZK DKK DOP DZD EGP
    EUR GBP GEL GHS HKD HRK HUF IDR ILS INR IQD IRR ISK JOD JPY KES KRW KWD KZT LKR MAD MDL MKD MXN
    MYR NGN NOK NPR NZD OMR PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TND TRY TWD UAH UGX USD
    UYU UZS VND XAF XOF ZAR"""
_SIGN_TEXT = """€ EUR, euro EUR, euros EUR, Euro EUR, Eur EUR, eur EUR, £ GBP, US$ USD, C$ CAD,
    CA$ CAD, CDN$ CAD, A$ AUD, AU$ AUD, NZ$ NZD, HK$ HKD, S$ SGD, NT$ TWD, MX$ MXN, R$ BRL, ₹ INR,
    円 JPY, ₩ KRW, 원 KRW, ₽ RUB, ₴ UAH, грн UAH, zł PLN, Kč CZK, Ft HUF, лв BGN, ₺ TRY, TL TRY,
    ₪ ILS, ש"ח ILS, ש״ח ILS, ฿ THB, บาท THB, ₫ VND, đ VND, VNĐ VND, ₱ PHP, Rp IDR, RM MYR, ₦ NGN,
    ₸ KZT, тг KZT, ₾ GEL, ₼ AZN, ৳ BDT, KSh KES, Ksh KES, S/ PEN, ر.س SAR, د.إ AED, ج.م EGP,
    kn HRK, RMB CNY"""
_SHARED_SIGNS = (
    "$ ¥ ￥ 元 kr Kr Rs ₨ Fr lei Lei руб р. din дин ден KM SR Dhs DH Tk ريال درهم جنيه تومان"
)
_LETTER = "[A-Za-zÀ-ɏА-я]"

CODES = {code: code for code in _CODE_TEXT.split()} | dict(
    re.findall(r"(\S+) ([A-Z]{3})(?:,|$)", _SIGN_TEXT)
)


def _pattern(sign: str) -> str:
    """A sign in letters must not be part of a word, in scripts that have words."""
    before = f"(?<!{_LETTER})" if re.match(_LETTER, sign[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, sign[-1]) else ""
    return before + re.escape(sign) + after


SIGN = "|".join(map(_pattern, sorted([*CODES, *_SHARED_SIGNS.split()], key=len, reverse=True)))
_SIGN = re.compile(SIGN)


def currency_in(text: str) -> str | None:
    """Return the ISO code of a text's currency, or its sign where several share that."""
    signs = _SIGN.findall(text[:300]) or _SIGN.findall(text.upper() if len(text) == 3 else "")
    return next((CODES[sign] for sign in signs if sign in CODES), signs[0] if signs else None)
