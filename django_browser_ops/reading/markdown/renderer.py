"""Walks the visible tree, and converts each element to markdown."""

from collections.abc import Callable, Container, Iterator
from functools import partial
from itertools import islice

from django_browser_ops.reading.links import link_target
from django_browser_ops.reading.markdown import code, lists, maths, raised_text, tables
from django_browser_ops.reading.markdown.checkboxes import has_label, state_mark
from django_browser_ops.reading.markdown.images import image_url
from django_browser_ops.reading.markdown.inline import Style
from django_browser_ops.reading.markdown.writer import QUOTE, Writer
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

_HEADINGS = {tag: level for level, tag in enumerate(tree.HEADINGS, 1)}
_EMPHASIS = {"b": "**", "strong": "**", "em": "*", "i": "*", "del": "~~", "s": "~~", "strike": "~~"}
_CODE = {"code", "kbd", "pre", "samp", "tt"}
_STYLING_TAGS = {"a", *_EMPHASIS, *_CODE}
_FORMULA_HOLDERS = {"div", "math", "mjx-container", "span"}
# Most of a page is made of these, which are no table, checkbox or gutter unless they say so.
_ORDINARY_TAGS = {"a", "b", "code", "dd", "div", "dt", "em", "i", "p", "span", "strong", "td"}
_SPECIAL_ATTRIBUTES = frozenset(("aria-checked", "aria-hidden", "role", tree.SCRIPT, tree.SPACING))
_ICONS = {"i", "span", "svg"}
_UNWRITTEN_INPUTS = {"checkbox", "color", "file", "image", "password", "radio", "range"}


def render_markdown(
    snapshot: Snapshot,
    element: Element | None = None,
    *,
    skip: Container[Element] = frozenset(),
    headings: dict[int, Element] | None = None,
    places: dict[Element, int | None] | None = None,
) -> str:
    """Return the markdown of an element, by default the page, without the skipped subtrees.

    Each heading is added to ``headings``, under the number of lines that were written before it.
    Each element in ``places`` that is written gets that number as its value.
    """
    if snapshot.plain_text is not None:
        return snapshot.plain_text
    root = snapshot.root if element is None else element
    renderer = _Renderer(snapshot, skip, code.trimmings(snapshot, root), places)
    markdown = renderer.render(root)
    if headings is not None:
        headings.update(renderer.headings)
    return markdown


class _Renderer:
    """Converts one element and its descendants to markdown.

    It keeps a stack of its own, since a page may nest deeper than Python can recurse.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        skip: Container[Element],
        trimmings: Container[Element],
        places: dict[Element, int | None] | None = None,
    ) -> None:
        self.snapshot = snapshot
        self.skip = skip
        self.trimmings = trimmings
        self.places = places or {}
        self.writer = Writer()
        self.style = Style()
        self.cell: Element | None = None
        self.cell_is_wordless = False
        self.last_text = ""
        self.headings: dict[int, Element] = {}
        self.markers: list[Iterator[str]] = []
        self.last_marker_in: dict[Element | None, str] = {}
        # What is left to write, last first. A style or a call undoes what an element began.
        self.pending: list[Element | str | Style | Callable[[], object]] = []

    def render(self, root: Element) -> str:
        pending = self.pending = [root] if tree.is_visible(root) else []
        add = self.writer.add
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                add(node, self.style)
                self.last_text = node
            elif callable(node):
                node()
            elif isinstance(node, Style):
                self.style = node
            elif node not in self.skip and node not in self.trimmings:
                self._enter(node)
        return self.writer.finish()

    def _enter(self, element: Element) -> None:
        tag, flow = element.tag, element.get(tree.FLOW)
        in_heading_cell = self.cell is not None and self.cell.tag == "th"
        if tag == "br" and not in_heading_cell:
            self.writer.end_line()
            return
        if flow == "block" and not in_heading_cell:
            self.writer.end_paragraph()
            self.pending.append(self.writer.end_paragraph)
        elif flow in ("block", "cell"):
            self.writer.add(" ", self.style)
            self.pending.append(" ")
        elif tag in raised_text.MARKS or (tag == "span" and element.get(tree.SCRIPT)):
            self._script(element)
        elif tag == "rt" and not self.last_text.rstrip().endswith(("(", "（")):
            self.writer.add("(", self.style)
            self.pending.append(")")
        if element in self.places and self.cell is None:
            self.places[element] = self.writer.line_count
        attributes = element.keys()
        if tag in _STYLING_TAGS or tree.LAYOUT in attributes or tree.STRUCK in attributes:
            self._restyle(element, tag)
        is_ordinary = tag in _ORDINARY_TAGS and _SPECIAL_ATTRIBUTES.isdisjoint(attributes)
        if not is_ordinary and (tag in ("input", "label") or element.get("aria-checked")):
            self._checkbox(element)
        if tag in _FORMULA_HOLDERS and (formula := maths.formula(element)):
            self.writer.add(formula, self.style._replace(verbatim=True))
        elif is_ordinary and not (tag in ("code", "div") and flow and self._is_code(element)):
            self.pending += reversed(self.snapshot.content(element))
        elif tag in ("img", "input", "select"):
            self._replaced(element)
        elif self.cell is not None or not self._structure(element, tag):
            self._descend(element)

    def _is_code(self, element: Element) -> bool:
        return bool(code.code_parts(self.snapshot, element))

    def _checkbox(self, element: Element) -> None:
        if mark := state_mark(element):
            self.writer.add_checkbox(mark, has_label=has_label(self.snapshot, element))

    def _script(self, element: Element) -> None:
        opening, closing = raised_text.script_marks(self.snapshot, element, self.last_text)
        if opening:
            self.writer.add(opening, self.style)
        if closing:
            self.pending.append(closing)

    def _descend(self, element: Element) -> None:
        content = self.snapshot.content(element)
        if element.get(tree.SPACING) is None:
            self.pending += reversed(content)
            return
        for node in reversed(content):
            if isinstance(node, str):
                first, *rest = node.split("\n")
                for line in reversed(rest):
                    self.pending += [line or " ", self.writer.end_line]
                node = first or " "
            self.pending.append(node)

    def _restyle(self, element: Element, tag: str) -> None:
        style = self.style
        mark = "~~" if tree.is_struck(element) else _EMPHASIS.get(tag)
        if tag == "a" and (url := link_target(self.snapshot, element)):
            style = Style(url, style.emphasis, style.code)
        elif tag in _CODE:
            style = Style(style.link, style.emphasis, code=True)
        if mark and mark not in style.emphasis and not style.code:
            style = Style(style.link, (*style.emphasis, mark))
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
        elif (alt := tree.collapse(element.get("alt", ""))) or self._is_content(element):
            url = image_url(self.snapshot, element)
            self.writer.add(alt if url else f" {alt} ", self.style._replace(image=url or ""))

    def _is_content(self, image: Element) -> bool:
        """Return whether an image with no alt text is a figure, or all that a cell holds."""
        if self.cell is not None:
            return self.cell_is_wordless
        return any(each.tag == "figure" for each in islice(image.iterancestors(), 3))

    def _structure(self, element: Element, tag: str) -> bool:
        """Open the element's block, and return whether its content was written too."""
        if tag == "li":
            self._item(element)
        elif tag in lists.LISTS:
            self._list(element)
        elif tag in _HEADINGS:
            self._heading(_HEADINGS[tag])
            self.headings[self.writer.line_count] = element
        elif tag == "blockquote":
            self.writer.open(QUOTE)
            self.pending.append(self.writer.close)
        elif tag == "hr":
            self.writer.end_paragraph()
            self.writer.add_block(["***"])
        elif parts := code.code_parts(self.snapshot, element):
            self.writer.end_paragraph()
            self.writer.add_block(code.fenced(self.snapshot, element, parts, self.skip))
            return True
        elif tag == "div" and code.is_editor_gutter(self.snapshot, element):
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
        renderer = _Renderer(self.snapshot, self.skip, self.trimmings)
        renderer.cell, renderer.style = cell, self.style
        if len(cell) and cell.find(".//img") is not None:
            renderer.cell_is_wordless = not self.snapshot.text(cell)
        renderer.writer = Writer(single_line=True)
        return renderer.render(cell) or self._icon_names(cell)

    def _icon_names(self, cell: Element) -> str:
        """Return the labels of the icons in a cell with no text, such as a tick's "Included"."""
        icons = (e for e in self.snapshot.elements(cell, self.skip) if e.tag in _ICONS)
        writer = Writer(single_line=True)
        for icon in () if cell in self.skip else icons:
            writer.add(f" {icon.get('aria-label') or icon.get('title', '')} ", self.style)
        return writer.finish()
