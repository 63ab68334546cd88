"""Decide which elements make up a page's main content."""

from collections.abc import Set
from dataclasses import dataclass

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.article.body import find_body
from django_browser_ops.reading.article.clutter import find_clutter
from django_browser_ops.reading.article.headline import find_headline, repeats_title
from django_browser_ops.reading.article.outline import Part, outline
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.tree import Element


@dataclass(frozen=True, slots=True, kw_only=True)
class MainContent:
    """All that is inside ``root``, apart from the subtrees in ``skip``."""

    root: Element
    skip: Set[Element]


def main_content(snapshot: Snapshot, skip: Set[Element] = frozenset()) -> MainContent:
    parts = outline(snapshot, skip)
    root, clutter = _article(snapshot, parts) or _region(parts)
    return MainContent(root=root.element, skip=skip | {part.element for part in clutter})


def _article(snapshot: Snapshot, parts: list[Part]) -> tuple[Part, set[Part]] | None:
    headline = find_headline(snapshot, parts)
    if (body := find_body(parts, headline)) is None:
        return None
    clutter = find_clutter(snapshot, body)
    if headline and repeats_title(snapshot, headline):
        clutter.add(headline)
    return body, clutter


def _region(parts: list[Part]) -> tuple[Part, set[Part]]:
    root = next((part for part in parts if part.text and labels.is_main(part)), parts[0])
    inside = parts[root.index + 1 : root.end]
    return root, {part for part in inside if labels.is_landmark(part) and 2 * part.text < root.text}
