"""Reads the author and the date that are shown near a page's headline."""

import re
from collections.abc import Iterator
from itertools import islice

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_CANDIDATES = 20
MAX_LEVELS_ABOVE_HEADLINE = 3
MAX_DATELINE_CHARS = 40

_ELSEWHERE = re.compile(r"comment(?!s-open)|review|related|teaser", re.IGNORECASE)
_MODIFIED = re.compile(r"updated|modified", re.IGNORECASE)


def statements(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """Yield fields and their values from the byline, best first."""
    if (story := _story(snapshot)) is None:
        return
    links = (a for a in story.iter("a") if "author" in a.get("rel", "").lower().split())
    for link in _own(snapshot, story, links):
        yield "author", snapshot.text(link)
    for time in _own(snapshot, story, story.iter("time")):
        if not _in_sentence(time):
            names = time.get("class", "")
            field = "modified" if _MODIFIED.search(names) and "publish" not in names else "date"
            yield field, time.get("datetime") or snapshot.text(time)


def _story(snapshot: Snapshot) -> Element | None:
    """Return the page's one article, or else the neighbourhood of its headline."""
    articles = list(islice(snapshot.root.iter("article"), 2))
    headline = next(filter(snapshot.is_visible, snapshot.root.iter("h1")), None)
    story = None if headline is None else next(headline.iterancestors("article"), None)
    if story is None and len(articles) == 1:
        story = articles[0]
    if story is None and headline is not None:
        story = [headline, *islice(headline.iterancestors(), MAX_LEVELS_ABOVE_HEADLINE)][-1]
    return None if story is None or tree.is_framed(story) else story


def _own(snapshot: Snapshot, story: Element, elements: Iterator[Element]) -> Iterator[Element]:
    for element in islice(elements, MAX_CANDIDATES):
        if snapshot.is_visible(element) and not _is_of_another(element, story):
            yield element


def _is_of_another(element: Element, story: Element) -> bool:
    """Return whether the element belongs to a comment, a teaser or a row of a list."""
    for ancestor in element.iterancestors():
        if ancestor is story:
            break
        if ancestor.tag in ("article", "aside", "frame", "iframe", "nav", "table"):
            return True
        if ancestor.tag == "li" and story.tag != "article":
            return True
        if ancestor.tag != "body" and _ELSEWHERE.search(ancestor.get("class", "")):
            return True
    return False


def _in_sentence(time: Element) -> bool:
    """Return whether a date is in running text, where it dates an event and not the page."""
    parent = time.getparent()
    before = "" if parent is None else parent.text or ""
    return len(before.strip()) + len((time.tail or "").strip()) > MAX_DATELINE_CHARS
