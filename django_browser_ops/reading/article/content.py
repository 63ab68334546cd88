"""Decide which elements make up a page's main content."""

from collections.abc import Set
from dataclasses import dataclass

from django_browser_ops.reading.article.body import MIN_ARTICLE_PROSE, find_body
from django_browser_ops.reading.article.clutter import find_clutter
from django_browser_ops.reading.article.headline import find_headline, repeats_title
from django_browser_ops.reading.article.kinds import is_article
from django_browser_ops.reading.article.main_region import main_region
from django_browser_ops.reading.article.outline import Part, outline
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.tree import Element


@dataclass(frozen=True, slots=True, kw_only=True)
class MainContent:
    """A page's main content: everything inside ``root``, except the subtrees in ``skip``."""

    root: Element
    skip: Set[Element]


def main_content(snapshot: Snapshot, skip: Set[Element] = frozenset()) -> MainContent:
    """Return the page's article, or its main region if it has no article."""
    parts = outline(snapshot, skip)
    headline = find_headline(snapshot, parts)
    root, clutter = _article(snapshot, parts, headline) or main_region(parts, headline)
    return MainContent(root=root.element, skip={*skip, *(part.element for part in clutter)})


def _article(
    snapshot: Snapshot, parts: list[Part], headline: Part | None
) -> tuple[Part, set[Part]] | None:
    body = find_body(parts, headline)
    if not body or not is_article(snapshot, parts, body, headline):
        return None
    clutter = find_clutter(parts, body)
    # If little prose is left, the class names were misleading and this is not the article.
    if body.prose - sum(part.prose for part in clutter) < MIN_ARTICLE_PROSE / 2:
        return None
    if headline and repeats_title(snapshot, headline):
        clutter.add(headline)
    return body, clutter
