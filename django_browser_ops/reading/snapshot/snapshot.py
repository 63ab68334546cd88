"""A page as it was rendered at one moment, which can be read without the browser."""

from collections.abc import Container, Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from typing import Self

import ada_url

from django_browser_ops.reading.snapshot import expanding, selectors, tree
from django_browser_ops.reading.snapshot.collapsed import collapsed_elements
from django_browser_ops.reading.snapshot.from_browser import Assembly, SerializedFrame, text_page
from django_browser_ops.reading.snapshot.from_html import parse_html, xml_text
from django_browser_ops.reading.snapshot.permalinks import hide_permalinks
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
    """A page as it was at one moment, which can be read without a browser.

    Build one with ``from_html`` or ``from_text``. Its elements are lxml's.

    Args:
        root: The root element, with the annotations that ``tree`` describes.
        url: The page's URL, after redirects.
        title: The page's title.
        truncated: Whether a part of the page was left out because of a size limit.
        plain_text: The whole text, if the document is not HTML.
        slotted: For each placeholder in a ``<slot>``, the element that is rendered there.
        has_generated_text: Whether any element may have text that CSS generates.
    """

    def __init__(
        self,
        root: Element,
        *,
        url: str,
        title: str,
        truncated: bool = False,
        plain_text: str | None = None,
        slotted: Mapping[Element, Element] | None = None,
        has_generated_text: bool = False,
    ) -> None:
        self.root = root
        self.url = url
        self.title = tree.collapse(title)
        self.language = root.get("lang", "").strip() or None
        self.truncated = truncated
        self.plain_text = plain_text
        self._slotted = slotted or {}
        self._has_generated_text = has_generated_text
        self._base = root.get(tree.URL, url)
        self._join = cache(_join)
        self._selectors = selectors.SelectorWriter(root)
        self._has_shadows = next(root.iter(tree.SHADOW), None) is not None
        self._has_frames = any(len(owner) for owner in root.iter(*tree.FRAMES))

    @classmethod
    def from_browser(cls, frame: SerializedFrame) -> Self:
        """Build a snapshot from what the browser serialized.

        Args:
            frame: The main frame, with its child frames.
        """
        page = Assembly(frame)
        about = page.document
        hide_permalinks(page.root, about.get("url", ""))
        return cls(
            page.root,
            url=about.get("url", ""),
            title=about.get("title", ""),
            truncated=page.truncated,
            plain_text=(about.text or "") if about.get("plain") == "true" else None,
            slotted=page.slotted,
            has_generated_text=page.has_generated_text,
        )

    @classmethod
    def from_html(cls, html: str, *, url: str) -> Self:
        """Build a snapshot from HTML, with no browser, and so no scripts, style sheets or layout.

        Args:
            html: The document. Anything past ``MAX_CHARS`` or ``MAX_NODES`` is cut off, and so
                is markup that would take the parser too much time or memory.
            url: The document's URL, against which its links are resolved.
        """
        page = parse_html(html, url=url, max_nodes=MAX_NODES, max_chars=MAX_CHARS)
        hide_permalinks(page.root, url)
        title = page.document.get("title", "")
        return cls(page.root, url=url, title=title, truncated=page.truncated, slotted=page.slotted)

    @classmethod
    def from_document(cls, html: str, *, url: str, title: str = "") -> Self:
        """Build a snapshot of a PDF or an office file.

        Args:
            html: The file's content, as its reader wrote it.
            url: The file's URL.
            title: The file's title.
        """
        page = parse_html(
            f"<!doctype html>{html}", url=url, max_nodes=MAX_NODES, max_chars=MAX_CHARS
        )
        page.root.set(tree.FILE, "")
        return cls(page.root, url=url, title=xml_text(title), truncated=page.truncated)

    @classmethod
    def from_text(cls, text: str, *, url: str, title: str = "") -> Self:
        """Build a snapshot of a plain text document.

        Args:
            text: The document. Anything past ``MAX_CHARS`` is cut off.
            url: The document's URL.
            title: The document's title.
        """
        kept = xml_text(text[:MAX_CHARS])
        root = text_page(kept)
        root.set(tree.URL, url)
        truncated = len(text) > MAX_CHARS
        return cls(root, url=url, title=xml_text(title), truncated=truncated, plain_text=kept)

    @property
    def is_file(self) -> bool:
        """Whether this is a text, a PDF or an office file. All of a file is its content."""
        return self.plain_text is not None or self.root.get(tree.FILE) is not None

    def expanded(self) -> Self:
        """Return the page with all that a visitor can read on it shown.

        Closed ``<details>``, tabs and accordions are open, and the text that CSS generates is in
        place. The result is for reading only, since nothing in a closed panel can be acted on. It
        is a copy with elements of its own, or this snapshot if there is nothing to add.
        """
        collapsed = collapsed_elements(self.root, self._rendered_children)
        generating = expanding.with_generated_text(self.root) if self._has_generated_text else []
        if not collapsed and not generating:
            return self
        root = deepcopy(self.root)
        copies = dict(zip(self.root.iter(), root.iter(), strict=True))
        for element in collapsed:
            expanding.show(copies[element])
        for element in generating:
            expanding.insert_generated_text(copies[element])
        return type(self)(
            root,
            url=self.url,
            title=self.title,
            truncated=self.truncated,
            slotted={copies[slot]: copies[child] for slot, child in self._slotted.items()},
        )

    def _rendered_children(self, element: Element) -> list[Element]:
        return [self._slotted.get(child, child) for child in _shown_children(element)]

    def select(self, css: str, within: Element | None = None) -> list[Element]:
        """Return the elements that match a selector, hidden ones included.

        Args:
            css: A CSS selector, in which `` >> `` enters a shadow root or a frame. An invalid one
                raises ``cssselect.SelectorError``.
            within: The element whose descendants are searched. By default, the whole page is.
        """
        scope = self.root if within is None else within
        return selectors.select(css, scope, include_scope=within is None)

    def selector(self, element: Element) -> str:
        """Return a selector for this element alone, with `` >> `` at each shadow root or frame."""
        return self._selectors.write(element)

    def is_visible(self, element: Element) -> bool:
        """Return whether a person can see the element."""
        return tree.is_visible(element)

    def content(self, element: Element) -> list[Element | str]:
        """Return the visible texts and elements directly inside an element, in rendered order."""
        legible = element.get(tree.MUTE) is None
        text = element.text
        found: list[Element | str] = [text if legible else " "] if text else []
        if not len(element):
            return found
        has_shadows = self._has_shadows
        for child in _shown_children(element) if has_shadows else _children(element):
            shown = self._slotted.get(child, child) if has_shadows else child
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
        """Yield the visible texts and elements inside an element, with spaces around blocks.

        Args:
            element: The element whose descendants are yielded.
            skip: Elements to leave out, with their descendants.
        """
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
        """Yield the visible elements inside an element, in rendered order.

        Args:
            element: The element whose descendants are yielded.
            skip: Elements to leave out, with their descendants.
        """
        pending = [element]
        while pending:
            parent = pending.pop()
            if parent is not element:
                yield parent
            for child in _shown_children(parent)[::-1] if len(parent) else ():
                shown = self._slotted.get(child, child)
                if shown.get(tree.HIDDEN) is None and shown not in skip:
                    pending.append(shown)

    def among(
        self, candidates: Iterable[Element], element: Element, skip: Container[Element] = ()
    ) -> Iterator[Element]:
        """Yield those of ``elements`` that are candidates, without visiting the others if it can.

        Args:
            candidates: Descendants of the element, in the order of the markup.
            element: The element whose descendants are yielded.
            skip: Elements to leave out, with their descendants.
        """
        if self._has_shadows:
            # Only a shadow root makes the rendered order differ from the tree's.
            yield from filter(set(candidates).__contains__, self.elements(element, skip))
            return
        is_reached: dict[Element | None, bool] = {element: True, None: False}
        for found in candidates:
            path: list[Element] = []
            outer: Element | None = found
            while outer is not None and outer not in is_reached:
                path.append(outer)
                outer = outer.getparent()
            answer = is_reached[outer]
            for each in reversed(path):
                answer = answer and each.get(tree.HIDDEN) is None and each not in skip
                is_reached[each] = answer
            if answer:
                yield found

    def text(self, element: Element) -> str:
        """Return what a person reads in an element, or all its text if it is hidden."""
        if not len(element) and element.get(tree.MUTE) is None:
            return tree.collapse(element.text or "")
        nodes = self.walk(element) if tree.is_visible(element) else element.itertext()
        return tree.text_of(nodes)

    def absolute(self, url: str, element: Element | None = None) -> str | None:
        """Return a URL made absolute, or ``None`` if it is not a valid URL.

        Args:
            url: The URL, which may be relative.
            element: The element that has the URL. Inside a frame, the frame's base URL is used.
        """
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
    """Return an element's children, or only its shadow tree if it is a shadow host."""
    return [element[-1]] if element.get(tree.HOST) else _children(element)


def _children(element: Element) -> list[Element]:
    # A slice is faster than lxml's iterator.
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
