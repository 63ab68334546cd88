"""Tells what a line says of its sum: that it is the total, a part of it, or no cost at all."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from django_browser_ops.engine.guard import wording
from django_browser_ops.engine.guard.sums import Sum, signs_in, sums_in, without, without_signs
from django_browser_ops.values.money import Money

_LONGEST_TOTAL = 160
_PUNCTUATION = re.compile(r"[\s:.,()\[\]*=|·•!'、。-]*")


class Kind(Enum):
    TOTAL = auto()
    """A single sum, which is plainly labelled as the amount to pay."""
    OWED = auto()
    """A sum that is labelled as one to pay, but not plainly, or that has no currency."""
    SUBTOTAL = auto()
    REDUCTION = auto()
    NOT_CHARGED = auto()
    ITEM = auto()
    """Any other sum."""


@dataclass(frozen=True, slots=True)
class Statement:
    """What a line says about money."""

    text: str
    kind: Kind
    sums: tuple[Money, ...]


def statement(text: str, *, is_priced: bool = False) -> Statement | None:
    """Return what a line says about money, if it has a sum.

    ``is_priced`` says that its numbers with cents are sums, as under a column's currency.
    """
    if not re.search(r"\d", text):
        return None
    found = [each for each in sums_in(text) if not wording.UNIT_PRICE.match(text[each.end :])]
    if total := _total(text, found or sums_in(text, bare=True)[-1:]):
        return Statement(text, Kind.TOTAL if total.currencies else Kind.OWED, (total,))
    found = found or sums_in(text) or _unsigned(text, is_priced)
    return (
        Statement(text, _kind(text, found), tuple(each.money for each in found)) if found else None
    )


def declared_total(text: str) -> Money | None:
    """Return the single sum in the text of a ``total`` element, where a bare number will do."""
    found = sums_in(text) or sums_in(text, bare=True)
    if total := _total(text, found):
        return total
    if len({each.money for each in found}) != 1:
        return None
    label, rest = text[: found[0].start], without(text, found)[found[0].start :]
    # The host has said what the label means, but nothing unknown may follow the sum.
    if re.search(r"\d", label) or not _is_plain(rest):
        return None
    return _in_named_currency(found[0].money, without(text, found))


def qualifiers(text: str) -> list[str]:
    """Return the words beside a sum that make it less than all that is paid."""
    label = wording.COUNT.sub(" ", without(text, sums_in(text), " 0 "))
    if wording.INCLUDING.search(label):
        label = re.sub(r"\bfees?\b", " ", label)
    return [match[0].strip() for match in wording.QUALIFIER.finditer(label)]


def _total(text: str, found: list[Sum]) -> Money | None:
    if len(text) > _LONGEST_TOTAL or not wording.TO_PAY.search(text):
        return None
    own = [each for each in found if not _is_included(text, each, found)]
    if len({each.money for each in own}) != 1 or wording.NOT_THE_TOTAL.search(text):
        return None
    label = without(text, found)
    return _in_named_currency(own[0].money, label) if _is_plain(label) else None


def _is_included(text: str, one: Sum, found: list[Sum]) -> bool:
    """Return whether a sum is a part of the line's other sum, as in "$24 (incl. $4 tax)"."""
    if len(found) != 2 or one.money.amount >= max(each.money.amount for each in found):
        return False
    words = [match.end() for match in wording.INCLUDING.finditer(text, endpos=one.start)]
    return bool(words) and not any(words[-1] <= each.start < one.start for each in found)


def _is_plain(label: str) -> bool:
    label = wording.COUNT.sub(" ", label)
    if wording.INCLUDING.search(label):
        label = wording.INCLUDED.sub(" ", label)
    return bool(_PUNCTUATION.fullmatch(without_signs(wording.PLAIN.sub(" ", label))))


def _in_named_currency(money: Money, label: str) -> Money:
    """Return a sum in the currency that its label gives, as in "Total (USD)"."""
    named = [*signs_in(label), *filter(None, [money.currencies])]
    if not named:
        return money
    return Money(money.amount, frozenset.intersection(*named) or frozenset({"?"}))


def _unsigned(text: str, is_priced: bool) -> list[Sum]:
    """Return the numbers with cents in a line that speaks of paying, as "Shipping 4.90" does."""
    patterns = (wording.OWED, wording.CHARGE, wording.MONEY_NAME)
    if not (is_priced or any(each.search(text) for each in patterns)):
        return []
    found = sums_in(text, bare=True)
    has_cents = (each for each in found if re.search(r"[.,]\d\d$", text[: each.end]))
    return [each for each in has_cents if not re.match(r" ?%|[^\W\d]|\.", text[each.end :])]


def _kind(text: str, found: list[Sum]) -> Kind:
    rest = wording.NOT_THE_TOTAL.sub(" ", text)
    is_alternative = re.match(r"or\b", text, re.IGNORECASE)
    if wording.OWED.search(rest) and not is_alternative:
        return Kind.OWED
    if wording.REDUCTION.search(text):
        return Kind.REDUCTION
    # In "Shipping (free over $50) $9", one of the sums is charged.
    if wording.NOT_CHARGED.search(text) and (len(found) == 1 or is_alternative):
        return Kind.NOT_CHARGED
    return Kind.ITEM if rest == text else Kind.SUBTOTAL
