"""Walks the visible tree, and converts each element to markdown."""

import re
from collections.abc import Callable, Container, Iterator
from functools import partial

from django_browser_ops.reading.links import link_target, web_url
from django_browser_ops.reading.markdown import code, lists, tables
from django_browser_ops.reading.markdown.inline import Style
from django_browser_ops.reading.markdown.writer import QUOTE, Writer
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

_HEADINGS = {tag: level for level, tag in enumerate(tree.HEADINGS, 1)}
_EMPHASIS = {"b": "**", "strong": "**", "em": "*", "i": "*", "del": "~~", "s": "~~", "strike": "~~"}
_CODE = {"code", "kbd", "samp", "tt"}
_SCRIPT_MARKS = {"sup": "^", "sub": "_"}
_SIGNED_DIGIT = re.compile(r"[-−–+]?\d")
_UNWRITTEN_INPUTS = {"checkbox", "color", "file", "image", "password", "radio", "range"}


def render_markdown(
    snapshot: Snapshot, element: Element | None = None, *, skip: Container[Element] = frozenset()
) -> str:
    """Return the markdown of an element, by default the page, without the skipped subtrees."""
    if snapshot.plain_text is not None:
        return snapshot.plain_text
    return _Renderer(snapshot, skip).render(snapshot.root if element is None else element)


class _Renderer:
    """Converts one element and its descendants to markdown.

    It keeps a stack of its own, since a page may nest deeper than Python can recurse.
    """

    def __init__(self, snapshot: Snapshot, skip: Container[Element]) -> None:
        self.snapshot = snapshot
        self.skip = skip
        self.writer = Writer()
        self.style = Style()
        self.in_cell = False
        self.last_text = ""
        self.markers: list[Iterator[str]] = []
        self.last_marker_in: dict[Element | None, str] = {}
        # What is left to write, last first. A style or a call undoes what an element began.
        self.pending: list[Element | str | Style | Callable[[], object]] = []

    def render(self, root: Element) -> str:
        self.pending = [root] if tree.is_visible(root) else []
        while self.pending:
            node = self.pending.pop()
            if isinstance(node, str):
                self.writer.add(node, self.style)
                self.last_text = node
            elif callable(node):
                node()
            elif isinstance(node, Style):
                self.style = node
            elif node not in self.skip:
                self._enter(node)
        return self.writer.finish()

    def _enter(self, element: Element) -> None:
        tag, flow = element.tag, element.get(tree.FLOW)
        if tag == "br":
            self.writer.end_line()
            return
        if flow == "block" and not self.in_cell:
            self.writer.end_paragraph()
            self.pending.append(self.writer.end_paragraph)
        elif flow in ("block", "cell"):
            self.writer.add(" ", self.style)
            self.pending.append(" ")
        elif tag in _SCRIPT_MARKS and self._would_join_number(element):
            self.writer.add(_SCRIPT_MARKS[tag], self.style)
        elif tag == "rt" and not self.last_text.rstrip().endswith(("(", "（")):
            self.writer.add("(", self.style)
            self.pending.append(")")
        self._restyle(element)
        if tag in ("img", "input", "select"):
            self._replaced(element)
        elif self.in_cell or not self._structure(element):
            self._descend(element)

    def _would_join_number(self, script: Element) -> bool:
        return self.last_text[-1:].isdigit() and bool(_SIGNED_DIGIT.match(script.text or ""))

    def _descend(self, element: Element) -> None:
        content = self.snapshot.content(element)
        if element.get(tree.SPACING) is None or self.in_cell:
            self.pending += reversed(content)
            return
        for node in reversed(content):
            if isinstance(node, str):
                first, *rest = node.split("\n")
                for line in reversed(rest):
                    self.pending += [line or " ", self.writer.end_line]
                node = first or " "
            self.pending.append(node)

    def _restyle(self, element: Element) -> None:
        style, tag = self.style, element.tag
        mark = "~~" if element.get(tree.LAYOUT, "").endswith("1") else _EMPHASIS.get(tag)
        if tag == "a" and (url := link_target(self.snapshot, element)):
            style = Style(url, style.emphasis, style.code)
        elif tag in _CODE:
            style = style._replace(code=True)
        if mark and mark not in style.emphasis and not style.code:
            style = style._replace(emphasis=(*style.emphasis, mark))
        if style is not self.style:
            self.pending.append(self.style)
            self.style = style

    def _replaced(self, element: Element) -> None:
        """Write an element that shows something other than its children."""
        if element.tag == "select":
            options = [option for option in element.iter("option") if tree.is_visible(option)]
            chosen = [option for option in options if option.get("selected") is not None]
            text = ", ".join(map(self.snapshot.text, chosen or options[:1]))
            self.writer.add(f" {text} ", self.style)
        elif element.tag == "input":
            if element.get("type", "").lower() not in _UNWRITTEN_INPUTS:
                self.writer.add(f" {element.get('value', '')} ", self.style)
        elif alt := tree.collapse(element.get("alt", "")):
            url = web_url(self.snapshot, element, "src")
            self.writer.add(alt if url else f" {alt} ", self.style._replace(image=url or ""))

    def _structure(self, element: Element) -> bool:
        """Open the element's block, and return whether its content was written too."""
        tag = element.tag
        if tag == "li":
            self._item(element)
        elif tag in lists.LISTS:
            self._list(element)
        elif tag in _HEADINGS:
            self._heading(_HEADINGS[tag])
        elif tag == "blockquote":
            self.writer.open(QUOTE)
            self.pending.append(self.writer.close)
        elif tag == "hr":
            self.writer.end_paragraph()
            self.writer.add_block(["***"])
        elif code.is_code_block(element):
            self.writer.end_paragraph()
            self.writer.add_block(code.code_lines(self.snapshot, element, self.skip))
            return True
        elif tables.is_table(element):
            return self._table(element)
        return False

    def _heading(self, level: int) -> None:
        self.writer.end_paragraph()
        restore = partial(setattr, self.writer, "heading", self.writer.heading)
        self.pending += [restore, self.writer.end_paragraph]
        self.writer.heading = level

    def _list(self, element: Element) -> None:
        if not self.markers:
            self.pending.append(self.writer.separate)
        elif marker := self.last_marker_in.get(element.getparent()):
            # Editors put a sublist after its item, not in it, and browsers indent it all the same.
            self.writer.open(" " * len(marker))
            self.pending.append(self.writer.close)
        self.markers.append(lists.markers(element))
        self.pending.append(self.markers.pop)

    def _item(self, element: Element) -> None:
        marker = next(self.markers[-1], "- ") if self.markers else "- "
        self.last_marker_in[element.getparent()] = marker
        self.writer.open(marker)
        self.pending.append(self.writer.close)

    def _table(self, table: Element) -> bool:
        rows = tables.data_rows(self.snapshot, table, self.skip)
        if not rows:
            return False
        self.writer.end_paragraph()
        self.pending.append(partial(self.writer.add_block, tables.table_lines(rows, self._cell)))
        for caption in filter(tree.is_visible, table.iterchildren("caption")):
            self.pending += [self.writer.end_paragraph, caption]
        return True

    def _cell(self, cell: Element) -> str:
        renderer = _Renderer(self.snapshot, self.skip)
        renderer.in_cell, renderer.style = True, self.style
        renderer.writer = Writer(single_line=True)
        return renderer.render(cell)
