"""Splits a format's code into its sections and their tokens."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

MAX_CODE_CHARS = 255
"""Excel's own limit. A longer code is ignored."""

_TOKEN = re.compile(
    r"""
    "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | \[\$(?P<currency>[^]-]*)[^]]*]
    | (?P<padding>[_*].) | \[(?P<elapsed>h+|m+|s+)] | \[(?P<condition>[<>=]+\s*-?\d*\.?\d+)]
    | (?P<colour>\[[^]]*]) | (?P<general>general) | (?P<noon>am/pm|a/p) | (?P<exponent>e[+-])
    | (?P<date>y+|m+|d+|h+|s+) | (?P<era>e+|g+|b+|a{3,})
    | (?P<digit>[0\#?]) | (?P<sign>[.,%/@;]) | (?P<text>.)
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
# The conditions that sections have if they state none, by the number of sections.
_IMPLIED = {1: [""], 2: [">=0", "<0"], 3: [">0", "<0", ""]}


class Token(NamedTuple):
    kind: str
    """The name of its group in the pattern, or a sign such as ``%``. Literals are ``text``."""
    text: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Section:
    """The part of a format that is for some of the numbers, or for text."""

    tokens: list[Token]
    comparison: str
    limit: Decimal
    is_date: bool
    is_text: bool

    def applies_to(self, number: Decimal) -> bool:
        compare = _COMPARISONS.get(self.comparison)
        return compare is None or bool(compare(number, self.limit))

    @property
    def shows_sign(self) -> bool:
        """Whether it is only for negative numbers, and so marks them in its own way."""
        return self.comparison == "<" and self.limit <= 0


@lru_cache(maxsize=1_000)
def sections_of(code: str) -> list[Section]:
    if not 0 < len(code) <= MAX_CODE_CHARS:
        return []
    parts: list[list[Token]] = [[]]
    for token in _tokens(code):
        if token.kind == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    implied = _IMPLIED.get(sum(("@", "@") not in part for part in parts[:3]), [])
    stated = [next((t.text for t in part if t.kind == "condition"), "") for part in parts]
    if len(implied) == 2 and stated[0]:
        implied = ["", ""]
    return [
        _section(part, condition or (implied[index] if index < len(implied) else ""))
        for index, (part, condition) in enumerate(zip(parts, stated, strict=True))
    ]


def _tokens(code: str) -> Iterator[Token]:
    for found in _TOKEN.finditer(code):
        kind = str(found.lastgroup)
        text = found[kind]
        if kind in ("quoted", "escaped", "currency"):
            yield Token("text", text)
        elif kind not in ("padding", "colour"):
            yield Token(text if kind == "sign" else kind, text)


def _section(tokens: list[Token], condition: str) -> Section:
    kinds, limit = {each.kind for each in tokens}, condition.lstrip("<>=")
    return Section(
        tokens=[each for each in tokens if each.kind != "condition"],
        comparison=condition.removesuffix(limit),
        limit=Decimal(limit or 0),
        is_date=bool(kinds & {"date", "elapsed"}),
        is_text="@" in kinds,
    )
