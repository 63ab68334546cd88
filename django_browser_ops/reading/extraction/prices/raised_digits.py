"""Separates a number from the raised digits that touch it: cents, a power or a footnote's mark."""

import re
from collections.abc import Iterator
from itertools import islice

from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.parsing.scalars import MAX_TYPED_TEXT
from django_browser_ops.reading.extraction.prices.amounts import (
    has_cents,
    is_marked_as_cents,
    is_smaller,
    joined,
)
from django_browser_ops.reading.extraction.source import Field, Reading
from django_browser_ops.reading.notation.currencies import currency_in
from django_browser_ops.reading.snapshot import Element, Snapshot

# An element with more texts and elements than this holds more than one number.
MAX_NODES = 100


def with_raised_digits_apart(snapshot: Snapshot, reading: Reading, field: Field) -> str:
    """Spell "$19<sup>99</sup>" as "$19.99", and "10<sup>3</sup>" as the unclear "10^3"."""
    text, element = reading.text, reading.element
    is_number = field.shape.type in ("number", "integer") and len(text) <= MAX_TYPED_TEXT
    if not is_number or not len(element) or text in element.attrib.values():
        return text
    for whole, raised in _touching(snapshot, element):
        is_money = currency_in(text) or concept_of(field) in ("price", "old_price")
        is_cents = is_money and len(raised) == 2 and not has_cents(whole)
        apart = joined(whole, raised) if is_cents else f"{whole}^{raised}"
        text = re.sub(rf"(?<![\d.,]){re.escape(whole + raised)}(?!\d)", apart, text)
    return text


def _touching(snapshot: Snapshot, element: Element) -> Iterator[tuple[str, str]]:
    """Yield each number that raised or small digits follow, and those digits."""
    before, is_raised = "", False
    for node in islice(snapshot.walk(element), MAX_NODES):
        if not isinstance(node, str):
            is_raised = is_raised or _is_set_apart(snapshot, node)
            continue
        whole = re.search(r"\d+(?:[.,]\d+)*$", before) if is_raised else None
        if whole and (raised := re.match(r"\d+", node)):
            yield whole[0], raised[0]
        before, is_raised = (before + node)[-40:], False


def _is_set_apart(snapshot: Snapshot, element: Element) -> bool:
    before = element.getprevious()
    if before is None or before.tail:
        before = element.getparent()
    if element.tag == "sup" or (before is not None and is_smaller(snapshot, element, before)):
        return True
    return bool(re.fullmatch(r"\d\d\D*", element.text or "")) and is_marked_as_cents(element)
