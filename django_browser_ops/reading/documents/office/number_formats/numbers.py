"""Shows a number with a format's digits, separators and literals."""

import re
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from django_browser_ops.reading.documents.office.number_formats.codes import Token

_MAX_PLAIN_EXPONENT = 20
# These match a section's shape, which has one character for each token.
_SCALING = re.compile(r"(?<=[0.]),+(?![0,])")
_FRACTION = re.compile(r"(?:(?P<whole>[0,]+)x+)?0+x*/x*(?P<below>[09]+)")
_SHAPES = {"digit": "0", "exponent": "e", ".": ".", ",": ",", "/": "/"}


def plain(number: Decimal) -> str:
    """Return every digit. Excel rounds to the column's width, making a barcode 4.00638E+12."""
    return f"{number:f}" if abs(number.adjusted()) <= _MAX_PLAIN_EXPONENT else f"{number:g}"


def number_text(number: Decimal, tokens: list[Token]) -> str:
    """Return the text of a number that is not negative."""
    if any(each.kind == "general" for each in tokens):
        return "".join(plain(number) if kind == "general" else text for kind, text in tokens)
    shape = "".join(_SHAPES.get(kind, "9" if text.isdecimal() else "x") for kind, text in tokens)
    number *= 100 ** tokens.count(Token("%", "%"))
    if found := _FRACTION.search(shape):
        return _fraction(number, tokens, found)
    if "e" in shape:
        return _scientific(number, tokens, shape)
    return _decimal(number / 1_000 ** sum(map(len, _SCALING.findall(shape))), tokens, shape)


def _decimal(number: Decimal, tokens: list[Token], shape: str) -> str:
    before, _, after = shape.partition(".")
    whole, _, decimals = f"{_rounded(number, after.count('0')):f}".partition(".")
    text = _whole(whole.lstrip("0"), tokens[: len(before)], is_grouped="0,0" in before)
    if "0" in after and "0" not in before:
        text += whole.lstrip("0")
    digits = list(decimals.rstrip("0"))
    for kind, literal in tokens[len(before) :]:
        if kind == "digit":
            text += digits.pop(0) if digits else literal.strip("#?")
        elif kind != ",":
            text += literal
    return text


def _whole(digits: str, tokens: list[Token], *, is_grouped: bool) -> str:
    """Fill the places from the right. The first takes the digits that are left over."""
    places = [index for index, each in enumerate(tokens) if each.kind == "digit"]
    parts = ["" if kind in ("digit", ",") else text for kind, text in tokens]
    digits = digits.zfill(len("".join(tokens[index].text for index in places).lstrip("#?")))
    for power, digit in enumerate(reversed(digits) if places else ""):
        index = places[max(len(places) - 1 - power, 0)]
        comma = "," if is_grouped and power and not power % 3 else ""
        parts[index] = f"{digit}{comma}{parts[index]}"
    return "".join(parts)


def _scientific(number: Decimal, tokens: list[Token], shape: str) -> str:
    at = shape.index("e")
    step, places = (part.count("0") for part in shape[:at].partition(".")[::2])
    step = step or 1
    power = number.adjusted() // step * step if number else 0
    if _rounded(number.scaleb(-power), places) >= 10**step:
        power += step
    letter, sign = tokens[at].text[0], tokens[at].text[1]
    return (
        _decimal(number.scaleb(-power), tokens[:at], shape[:at])
        + f"{letter}{'-' if power < 0 else sign.strip('-')}"
        + _whole(str(abs(power)), tokens[at + 1 :], is_grouped=False)
    )


def _fraction(number: Decimal, tokens: list[Token], found: re.Match[str]) -> str:
    below = _literal(tokens[slice(*found.span("below"))])
    if below.isdecimal() and (denominator := int(below)):
        numerator = int(_rounded(number * denominator, 0))
    else:
        nearest = Fraction(number).limit_denominator(10 ** len(below) - 1)
        numerator, denominator = nearest.as_integer_ratio()
    text = f"{numerator}/{denominator}"
    if found["whole"]:
        whole, rest = divmod(numerator, denominator)
        text = f"{whole or ''} {rest}/{denominator}".strip() if rest else str(whole)
    return _literal(tokens[: found.start()]) + text + _literal(tokens[found.end() :])


def _rounded(number: Decimal, places: int) -> Decimal:
    return number.quantize(Decimal(10) ** -places, ROUND_HALF_UP)


def _literal(tokens: list[Token]) -> str:
    return "".join(each.text for each in tokens)
