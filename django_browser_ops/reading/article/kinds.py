"""Recognise the pages that have prose and still are not articles."""

import re

from django_browser_ops.reading.article.outline import Part
from django_browser_ops.reading.snapshot import Snapshot

MAX_PRICE_LINE = 30
MIN_TEASERS = 3
MAX_TEASER_PROSE = 400
MAX_INTRODUCTION = 600

_CURRENCY = r"(?:[$€£¥₹₩₽₺₪₫฿円元]|\b(?:USD|EUR|GBP|CHF|kr|zł|Kč|Ft|lei|руб)\b)"
_PRICE = re.compile(rf"{_CURRENCY} ?\d|\d ?{_CURRENCY}")


def is_offer(snapshot: Snapshot, parts: list[Part], body: Part, headline: Part | None) -> bool:
    """Whether a price stands on a line of its own, after the headline and before a short text."""
    if headline is None:
        return False
    end = body.end if body.prose < MAX_INTRODUCTION else _first_prose(parts, body).index
    return any(
        _PRICE.search(snapshot.text(part.element))
        for part in parts[headline.end : end]
        if part.line > part.line_links and part.text <= MAX_PRICE_LINE and part.is_small
    )


def is_listing(parts: list[Part], body: Part, headline: Part | None) -> bool:
    """Whether the prose only introduces links, or is that of teasers for other pages."""
    if body.prose < min(body.links, MAX_INTRODUCTION):
        return True
    teasers = [p for p in parts if p.is_heading and p.links > 0.8 * p.text and p is not headline]
    inside = sum(map(body.holds, teasers))
    if inside >= MIN_TEASERS:
        return body.prose < MAX_TEASER_PROSE * inside
    return any(_is_card(part) for part in _around(body, headline) & _ancestors(teasers))


def _first_prose(parts: list[Part], body: Part) -> Part:
    return next(part for part in parts[body.index : body.end] if part.line_prose)


def _around(body: Part, headline: Part | None) -> set[Part]:
    return {part for part in body.lineage() if not (headline and part.holds(headline))}


def _ancestors(parts: list[Part]) -> set[Part]:
    found = set()
    for part in parts:
        for ancestor in part.lineage():
            if ancestor in found:
                break
            found.add(ancestor)
    return found


def _is_card(part: Part) -> bool:
    """A card has neighbours of its own kind and of about its size."""
    siblings = part.parent.children if part.parent else []
    return sum(p.tag == part.tag and 4 * p.prose > part.prose for p in siblings) >= MIN_TEASERS
