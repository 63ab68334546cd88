"""Tell articles from other pages that have prose, such as products and listings."""

import re
from itertools import islice

from django_browser_ops.reading.article.outline import Part
from django_browser_ops.reading.embedded.jsonld_graph import jsonld_things
from django_browser_ops.reading.embedded.microdata import microdata_types_around
from django_browser_ops.reading.notation.grammar import MONEY
from django_browser_ops.reading.snapshot import Snapshot

MAX_PRICE_LINE = 30
MIN_TEASERS = 3
MAX_TEASER_PROSE = 400
MAX_INTRODUCTION = 600
MAX_DESCRIPTION = 2000

_CART = re.compile(r"add[-_]?(?:to)?[-_]?(?:cart|bag|basket)|cart/add", re.IGNORECASE)
_PRICE = re.compile(MONEY)


def is_article(snapshot: Snapshot, parts: list[Part], body: Part, headline: Part | None) -> bool:
    """Return whether the page is an article, by its declared type or else by its structure."""
    declared = _declared_types(snapshot)
    says_article = any(name.endswith(("article", "blogposting")) for name in declared)
    if says_article != bool(declared & {"product", "productgroup"}):
        return says_article
    return not (
        _is_listing(parts, body, headline)
        or _is_offer(snapshot, parts, body, headline)
        or (body.prose < MAX_DESCRIPTION and any(map(_adds_to_cart, parts)))
    )


def _declared_types(snapshot: Snapshot) -> set[str]:
    """Return the types of the JSON-LD things, and of the microdata things around the headline."""
    types = {name for thing in jsonld_things(snapshot, only=()) for name in thing.types}
    for headline in islice(snapshot.root.iter("h1"), 1):
        types |= microdata_types_around(headline)
    for meta in snapshot.root.iterfind("head/meta[@property='og:type']"):
        # Publishing systems call nearly every page an article here, so only a product counts.
        if "product" in meta.get("content", "").lower():
            types.add("product")
    return types


def _adds_to_cart(part: Part) -> bool:
    return part.tag in ("button", "form", "input") and any(
        _CART.search(part.element.get(name, "")) for name in ("class", "id", "name", "action")
    )


def _is_offer(snapshot: Snapshot, parts: list[Part], body: Part, headline: Part | None) -> bool:
    """Return whether a price has a line of its own after the headline, as on a product page."""
    if headline is None:
        return False
    end = body.end if body.prose < MAX_INTRODUCTION else _first_prose(parts, body).index
    return any(
        _PRICE.search(snapshot.text(part.element))
        for part in parts[headline.end : end]
        if part.line > part.line_links and part.text <= MAX_PRICE_LINE and part.is_small
    )


def _is_listing(parts: list[Part], body: Part, headline: Part | None) -> bool:
    """Return whether the prose only introduces links, or belongs to teasers for other pages."""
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
    """Return whether the part has siblings with the same tag and a comparable amount of prose."""
    siblings = part.parent.children if part.parent else []
    return sum(p.tag == part.tag and 4 * p.prose > part.prose for p in siblings) >= MIN_TEASERS
