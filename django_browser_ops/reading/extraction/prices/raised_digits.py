"""Separates a number from the raised digits that touch it: cents, a power or a footnote's mark."""

import re
from collections.abc import Iterator
from itertools import islice

from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.page import lineage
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

# An element with more texts than this holds more than one number.
MAX_RUNS = 100
# Raised digits lie at most this many elements deep in the markup that raises them.
MAX_DEPTH = 4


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
        # A space stands between the parts of a flex box in its text.
        gap = r"\s?" if is_cents else ""
        text = re.sub(rf"(?<![\d.,]){re.escape(whole)}{gap}{raised}(?!\d)", apart, text)
    return text


def _touching(snapshot: Snapshot, element: Element) -> Iterator[tuple[str, str]]:
    """Yield each number that raised or small digits follow, and those digits."""
    before, previous = "", element
    for text, owner in islice(_runs(snapshot, element), MAX_RUNS):
        if text.isspace():
            before += " "
            continue
        whole = re.search(r"(\d+(?:[.,]\d+)*)\s*$", before)
        # After a gap, digits with words of their own are another number: "$124", "50 sold".
        has_gap = before[-1:].isspace() or text[:1].isspace()
        raised = re.match(r"\s*(\d\d)\W*$" if has_gap else r"(\d+)", text)
        if whole and raised and _is_set_apart(snapshot, owner, previous, text):
            yield whole[1], raised[1]
        before, previous = (before + text)[-40:], owner


def _runs(snapshot: Snapshot, element: Element) -> Iterator[tuple[str, Element]]:
    """Yield each visible text inside an element, with the element that directly holds it."""
    pending = [(node, element) for node in reversed(snapshot.content(element))]
    while pending:
        node, owner = pending.pop()
        if isinstance(node, str):
            yield node, owner
        else:
            pending += [(inner, node) for inner in reversed(snapshot.content(node))]


def _is_set_apart(snapshot: Snapshot, owner: Element, previous: Element, text: str) -> bool:
    """Return whether a text is raised, smaller than the one before it, or marked as cents."""
    if is_smaller(snapshot, owner, previous):
        return True
    shared = lineage(previous, MAX_DEPTH)
    own = [box for box in lineage(owner, MAX_DEPTH) if box not in shared]
    if any(box.tag == "sup" for box in own):
        return True
    return bool(re.fullmatch(r"\d\d\D*", text)) and any(map(is_marked_as_cents, own))
