"""Find the heading that repeats a page's title."""

import re

from django_browser_ops.reading.article.outline import Part
from django_browser_ops.reading.snapshot import Snapshot

MAX_HEADLINE_CHARS = 400
MIN_TITLE_SHARE = 0.4

_WORD = re.compile(r"\w+")


def find_headline(snapshot: Snapshot, parts: list[Part]) -> Part | None:
    """Return the heading that is most like the title, or else the only ``<h1>``."""
    title = _words(snapshot.title[:MAX_HEADLINE_CHARS])
    headings = [p for p in parts if p.tag in ("h1", "h2", "h3") and _is_short(p)]

    def likeness(heading: Part) -> float:
        words = _words(snapshot.text(heading.element))
        return len(words & title) / (len(words | title) or 1)

    alike = [heading for heading in headings if likeness(heading) >= MIN_TITLE_SHARE]
    if alike:
        return max(alike, key=lambda heading: (heading.tag == "h1", likeness(heading)))
    firsts = [heading for heading in headings if heading.tag == "h1"]
    return firsts[0] if len(firsts) == 1 else None


def repeats_title(snapshot: Snapshot, heading: Part) -> bool:
    """Return whether most of the heading's words are in the page's title."""
    words = _words(snapshot.text(heading.element))
    return 2 * len(words & _words(snapshot.title[:MAX_HEADLINE_CHARS])) > len(words)


def _is_short(heading: Part) -> bool:
    return 0 < heading.text <= MAX_HEADLINE_CHARS and heading.is_small


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
