"""A page as it was rendered at one moment, which can be read without the browser."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Self

import ada_url

from django_browser_ops.reading.snapshot import selectors, tree
from django_browser_ops.reading.snapshot.from_browser import Assembly, SerializedFrame, text_page
from django_browser_ops.reading.snapshot.from_html import parse_html, xml_text
from django_browser_ops.reading.snapshot.tree import Element

MAX_NODES = 250_000
MAX_CHARS = 40_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    """An element's box in pixels from the page's top left corner, and the look of its text."""

    x: float
    y: float
    width: float
    height: float
    font_size: float
    bold: bool
    struck: bool


class Snapshot:
    def __init__(
        self,
        root: Element,
        *,
        url: str,
        title: str,
        truncated: bool = False,
        plain_text: str | None = None,
        slotted: Mapping[Element, Element] | None = None,
    ) -> None:
        self.root = root
        self.url = url
        self.title = tree.collapse(title)
        self.language = root.get("lang", "").strip() or None
        self.truncated = truncated
        self.plain_text = plain_text
        self._slotted = slotted or {}
        self._base = root.get(tree.URL, url)
        self._join = cache(_join)
        self._selectors = selectors.SelectorWriter(root)
        self._has_frames = any(len(owner) for owner in root.iter(*tree.FRAMES))

    @classmethod
    def from_browser(cls, frame: SerializedFrame) -> Self:
        page = Assembly(frame)
        about = page.document
        return cls(
            page.root,
            url=about.get("url", ""),
            title=about.get("title", ""),
            truncated=page.truncated,
            plain_text=(about.text or "") if about.get("plain") == "true" else None,
            slotted=page.slotted,
        )

    @classmethod
    def from_html(cls, html: str, *, url: str) -> Self:
        """Read HTML with no browser, and so with no scripts, style sheets or layout."""
        root, cut = parse_html(html[:MAX_CHARS], max_nodes=MAX_NODES)
        base = root.find(".//base[@href]")
        root.set(tree.URL, (base is not None and _join(url, base.get("href", ""))) or url)
        title = root.findtext("head/title") or ""
        return cls(root, url=url, title=title, truncated=cut or len(html) > MAX_CHARS)

    @classmethod
    def from_text(cls, text: str, *, url: str, title: str = "") -> Self:
        kept = xml_text(text[:MAX_CHARS])
        root = text_page(kept)
        root.set(tree.URL, url)
        truncated = len(text) > MAX_CHARS
        return cls(root, url=url, title=xml_text(title), truncated=truncated, plain_text=kept)

    def select(self, css: str, within: Element | None = None) -> list[Element]:
        """Return the matches, hidden ones included. Bad CSS raises ``cssselect.SelectorError``."""
        scope = self.root if within is None else within
        return selectors.select(css, scope, include_scope=within is None)

    def selector(self, element: Element) -> str:
        """Return a selector for this element alone, with `` >> `` at each shadow root or frame."""
        return self._selectors.write(element)

    def is_visible(self, element: Element) -> bool:
        return tree.is_visible(element)

    def content(self, element: Element) -> list[Element | str]:
        """Return the visible texts and elements directly inside an element, in rendered order."""
        legible = element.get(tree.MUTE) is None
        text = element.text
        found: list[Element | str] = [text if legible else " "] if text else []
        if not len(element):
            return found
        for child in _shown_children(element):
            shown = self._slotted.get(child, child)
            if (hidden := shown.get(tree.HIDDEN)) is None:
                found.append(shown)
            elif hidden == "unseen" and shown.get(tree.FLOW):
                found.append(" ")
            if text := child.tail:
                found.append(text if legible else " ")
        return found

    def children(self, element: Element) -> list[Element]:
        """Return the visible elements directly inside an element, in rendered order."""
        return [node for node in self.content(element) if not isinstance(node, str)]

    def walk(self, element: Element, skip: Container[Element] = ()) -> Iterator[Element | str]:
        """Yield all that is visible inside an element, with a space at each edge of a block."""
        pending = self.content(element)[::-1]
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                yield node
            elif node not in skip:
                yield node
                if node.get(tree.FLOW) in ("block", "cell"):
                    yield " "
                    pending.append(" ")
                pending += self.content(node)[::-1]

    def elements(self, element: Element, skip: Container[Element] = ()) -> Iterator[Element]:
        """Yield the visible elements inside an element, in rendered order."""
        pending = [element]
        while pending:
            parent = pending.pop()
            if parent is not element:
                yield parent
            for child in _shown_children(parent)[::-1] if len(parent) else ():
                shown = self._slotted.get(child, child)
                if shown.get(tree.HIDDEN) is None and shown not in skip:
                    pending.append(shown)

    def text(self, element: Element) -> str:
        """Return what a person reads in an element, or all its text if it is hidden."""
        if not len(element) and element.get(tree.MUTE) is None:
            return tree.collapse(element.text or "")
        nodes = self.walk(element) if tree.is_visible(element) else element.itertext()
        return tree.text_of(nodes)

    def absolute(self, url: str, element: Element | None = None) -> str | None:
        """Resolve a URL as the element's document would. ``None`` if it is not a URL."""
        base = self._base
        if element is not None and self._has_frames:
            document = next(_frames_around(element), (self.root,))[0]
            base = document.get(tree.URL, self.url)
        return self._join(base, url)

    def layout(self, element: Element) -> Layout | None:
        """Return where a visible element was drawn, if a browser drew it."""
        if (facts := element.get(tree.LAYOUT)) is None:
            return None
        x, y, width, height, font_size, bold, struck = map(float, facts.split())
        for _, owner in _frames_around(element) if self._has_frames else ():
            left, top = owner.get(tree.LAYOUT, "0 0").split()[:2]
            x, y = x + float(left), y + float(top)
        return Layout(
            x=x,
            y=y,
            width=width,
            height=height,
            font_size=font_size,
            bold=bool(bold),
            struck=bool(struck),
        )


def _shown_children(element: Element) -> list[Element]:
    """A host shows only its shadow tree. A slice costs less than lxml's iterator."""
    if element.get(tree.HOST):
        return [element[-1]]
    return element[:]  # type: ignore[index, return-value]  # The stubs know no slices.


def _frames_around(element: Element) -> Iterator[tuple[Element, Element]]:
    """Yield the root element and the owner of each frame that holds an element, inmost first."""
    for owner in element.iterancestors(*tree.FRAMES):
        yield owner[-1], owner


def _join(base: str, url: str) -> str | None:
    try:
        return ada_url.join_url(base, url)
    except ValueError:
        return None
