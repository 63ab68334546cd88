"""Finds the URL fragment that leads to each heading of a page, and to each page of a PDF."""

from collections.abc import Iterator, Mapping
from itertools import islice
from urllib.parse import unquote

from django_browser_ops.chunks import PAGE_ANCHOR
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.narrowing import NarrowedSnapshot
from django_browser_ops.reading.snapshot.tree import Element

MAX_ANCHORS = 5_000
MAX_ANCHOR_LENGTH = 200
REACH = 8
"""How many ancestors, descendants or neighbours of a heading are looked at."""

# GitHub puts this before the ids in a document, and its script follows fragments without it.
_GITHUB_PREFIX = "user-content-"
_OWN_DOCUMENTS = (tree.SHADOW, *tree.FRAMES, "embed", "object")


def heading_anchors(
    snapshot: Snapshot, markdown: str, headings: Mapping[int, Element]
) -> dict[int, str]:
    """Return the anchors of the headings that ``render_markdown`` noted, by line index."""
    if not headings:
        return {}
    if isinstance(snapshot, NarrowedSnapshot):
        # The anchor may be in a part that was left out, such as a permalink.
        headings = {count: snapshot.original(each) for count, each in headings.items()}
        snapshot = snapshot.page
    lines, anchors, found = markdown.split("\n"), _Anchors(snapshot), {}
    for count, heading in islice(headings.items(), MAX_ANCHORS):
        # A blank line may stand before the heading, and a heading without text writes none.
        line = next(
            (i for i, text in enumerate(lines[count : count + 2], count) if "#" in text), None
        )
        if line is not None and (anchor := anchors.of(heading)):
            found[line] = anchor
    return found


def fragment_places(snapshot: Snapshot, fragment: str) -> dict[Element, int | None]:
    """Return the element that a fragment leads to, and then its ancestors, for ``places``.

    The ancestors serve if it is not written by itself, as in a table or where it is hidden.
    """
    names = (fragment, _GITHUB_PREFIX + fragment)
    named = (each for each in snapshot.root.iter() if any(name in names for name in _names(each)))
    target = next(named, None) if fragment else None
    return {} if target is None else dict.fromkeys([target, *target.iterancestors()])


def page_places(snapshot: Snapshot) -> dict[Element, int | None]:
    """Return the sections that hold the pages of a PDF, for ``places``."""
    sections = snapshot.root.iterfind("body/section")
    return dict.fromkeys(each for each in sections if each.get("id", "").startswith(PAGE_ANCHOR))


def page_anchors(markdown: str, places: Mapping[Element, int | None]) -> dict[int, str]:
    """Return the anchors of the pages that ``render_markdown`` placed, by line index."""
    lines, found = markdown.split("\n"), {}
    for element, count in places.items():
        name = element.get("id", "")
        if count is not None and count < len(lines) and name.startswith(PAGE_ANCHOR):
            found[count if lines[count] else count + 1] = name
    return found


class _Anchors:
    """The anchors of one page's headings."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._first_headings: dict[Element, Element | None] = {}
        # A fragment leads to the first element of that name, and never into another document.
        self._targets: dict[str, Element] = {}
        for element in snapshot.root.iter():
            if element.get("id") or (element.tag == "a" and element.get("name")):
                self._note(element)

    def _note(self, element: Element) -> None:
        if next(element.iterancestors(*_OWN_DOCUMENTS), None) is None:
            for name in _names(element):
                self._targets.setdefault(name, element)

    def of(self, heading: Element) -> str | None:
        """Return the nearest anchor, or the one that the heading's own permalink names."""
        near = [
            name
            for element in self._near(heading)
            for name in _names(element)
            if self._targets.get(name) is element and len(name) <= MAX_ANCHOR_LENGTH
        ]
        for link in (*islice(heading.iter("a"), REACH), *_link_after(heading)):
            name = unquote(link.get("href", "").partition("#")[2])
            if name in near or _GITHUB_PREFIX + name in near:
                return name
        return next(iter(near), None)

    def _near(self, heading: Element) -> Iterator[Element]:
        """Yield the elements that may mark the heading's place, the likeliest first."""
        yield from islice(heading.iter(), REACH)
        yield from _link_after(heading)
        element, is_at_start = heading, True
        for parent in islice(heading.iterancestors(), REACH):
            marks: list[Element] = []
            if is_at_start:
                marks, is_at_start = _empty_before(element, parent)
            if is_at_start or (_is_section(parent) and self._first_heading(parent) is heading):
                yield parent
            yield from marks
            element = parent

    def _first_heading(self, section: Element) -> Element | None:
        if section not in self._first_headings:
            self._first_headings[section] = next(section.iter(*tree.HEADINGS), None)
        return self._first_headings[section]


def _names(element: Element) -> list[str]:
    names = (element.get("id"), element.get("name") if element.tag == "a" else None)
    return [name for name in names if name]


def _is_section(element: Element) -> bool:
    return element.tag in ("article", "section") or "section" in element.get("class", "").split()


def _link_after(heading: Element) -> list[Element]:
    """Return the permalink that stands after a heading, if there is one."""
    link = heading.getnext()
    return [link] if link is not None and link.tag == "a" and "#" in link.get("href", "") else []


def _empty_before(element: Element, parent: Element) -> tuple[list[Element], bool]:
    """Return the empty elements just before one, and whether its parent has nothing else there."""
    found: list[Element] = []
    for sibling in element.itersiblings(preceding=True):
        parts = list(islice(sibling.iter(), REACH))
        has_text = any(f"{part.text or ''}{part.tail or ''}".strip() for part in parts)
        if has_text or len(found) + len(parts) >= REACH:
            return found, False
        found += parts
    return found, not (parent.text or "").strip()
