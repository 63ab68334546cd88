"""Writes a parsed HTML document as the XML that ``snapshot.js`` would write for it.

Writing text and parsing it once is faster than making each lxml element from Python.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice

from selectolax.lexbor import LexborNode

from django_browser_ops.reading.snapshot import declared_styles, tree
from django_browser_ops.reading.snapshot.boxes import Box, Edge, Inherited, box_of
from django_browser_ops.reading.snapshot.declared_styles import (
    STYLED_BY_ATTRIBUTES,
    STYLING_ATTRIBUTES,
    Attributes,
)
from django_browser_ops.reading.snapshot.shadow_roots import ShadowRoots

MAX_DEPTH = 512  # Chromium's parser makes siblings of elements that are nested more deeply.
MAX_ATTRIBUTES = 500
MAX_ATTRIBUTE_CHARS = 16_384
NOSCRIPT_PAGE_CHARS = range(500, 1_000_001)

_EMPTIED = {"frame", "iframe", "noembed", "noframes", "noscript", "script", "style", "template"}
_CODE_PARTS = {"code", "div", "span", "td"}
_NAME = re.compile(r"[a-z][\w.-]{0,99}", re.ASCII)
_FEEDS_TO_SPACES = bytes.maketrans(b"\f\v", b"  ")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\v\f\r"))
_IMAGE = re.compile(r"""<img\b[^<>]*?\ssrc=(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_NO_EDGE, _LINE_BREAK = Edge.NOTHING, Edge.LINE_BREAK  # Looking up a member is slow.
_CLINGS_LEFT, _CLINGS_RIGHT = ".,;:!?)]}%’”", "([{‘“"


def escape(value: str) -> str:
    """Return text as the value of an XML attribute."""
    value = value.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;")
    return value.replace("\n", "&#10;").replace("\t", "&#9;").replace("\r", "&#13;")


def well_formed(xml: str) -> str:
    """Return XML without the characters that it may not hold."""
    xml = xml.encode().translate(_FEEDS_TO_SPACES, _CONTROLS).decode()
    return xml.replace("\ufffe", "").replace("\uffff", "")


class Serializer:
    """Writes the documents of one page, within limits that they share.

    Attributes:
        truncated: Whether a limit was reached.
        frames: The ``srcdoc`` of each visible frame in the document that was written last.
    """

    def __init__(self, *, max_nodes: int, max_chars: int) -> None:
        self.truncated = False
        self.frames: list[str] = []
        self._nodes_left, self._chars_left = max_nodes, max_chars
        self._declarations = cache(declared_styles.declarations)
        self._names: dict[str, tuple[str, str]] = {}
        self._attribute_names: set[str] = set()
        self._boxes: dict[tuple[str, str, Box], Box] = {}

    def write(self, root: LexborNode) -> str:
        """Return the XML of a document's root element, which is yet to be made ``well_formed``."""
        self.frames = []
        self._out: list[str] = []
        has_shadows = root.css_first("template[shadowrootmode]") is not None
        self._shadows = ShadowRoots() if has_shadows else None
        self._has_sheets = root.css_first("style, link[rel~=stylesheet i]") is not None
        self._previous = ""  # The last text that can be read.
        self._edge = _NO_EDGE  # The widest edge since then.
        self._seen = 0  # The number of texts, pictures and controls that can be seen.
        self._walk(root)
        return "".join(self._out)

    def _walk(self, root: LexborNode) -> None:
        """Write an element. This loop runs for each node, so its state is in local variables."""
        out, names = self._out, self._names
        nodes, box = iter([root]), box_of("", (), Inherited())
        # `place` is that of the open element's marks in `out`, and `end` is its end tag.
        tag, place, end, seen = "", 0, "", 0
        around: list[tuple[Iterator[LexborNode], Box, str, int, str, int]] = []
        while True:
            for node in nodes:
                if (name := node.tag) == "-text":
                    self._write_text(node.text_content or "", box, place)
                    continue
                if not name or name[0] == "-":
                    continue
                if self._nodes_left <= 0 or self._chars_left <= 0:
                    self.truncated = True
                    nodes, around = iter(()), [(iter(()), *state[1:]) for state in around]
                    break
                if len(around) > MAX_DEPTH:
                    out.append(end)
                    box, place, end = around[MAX_DEPTH][1], 0, ""
                around.append((nodes, box, tag, place, end, seen))
                tag, written = names.get(name) or self._learn_name(name)
                seen = self._seen
                box, start, content = self._open(node, tag, box)
                nodes = iter(content)
                if box.is_shape:
                    place, end = 0, ""
                else:
                    out += (f"<{written}{start}", box.marks, ">")
                    place, end = len(out) - 2, f"</{written}>"
                break
            else:
                if not around:
                    return
                out.append(end)
                if box.edge > self._edge:
                    self._edge = box.edge
                if box.empty_marks and place and seen == self._seen:
                    out[place] = box.empty_marks
                is_token = box.is_code and tag in _CODE_PARTS and not box.inherited.in_pre
                nodes, box, tag, place, end, seen = around.pop()
                # A line of code often has all its text in tokens, and a block all in lines.
                if is_token and place and tag in _CODE_PARTS:
                    out[place] = box.text_marks

    def _learn_name(self, name: str) -> tuple[str, str]:
        """Return a tag's name in lower case, and as it is written in XML."""
        tag = name.lower()
        self._names[name] = tag, tag if _NAME.fullmatch(tag) else tree.UNNAMED
        return self._names[name]

    def _open(
        self, node: LexborNode, tag: str, parent: Box
    ) -> tuple[Box, str, Iterable[LexborNode]]:
        """Return an element's box, its attributes as XML, and the nodes to write inside it."""
        attributes, style = node.attributes, ""
        if tag in STYLED_BY_ATTRIBUTES or not STYLING_ATTRIBUTES.isdisjoint(attributes):
            style = declared_styles.style_of(tag, attributes)[:MAX_ATTRIBUTE_CHARS]
        if (parent.in_drawing and attributes.get("display") == "none") or (
            self._shadows and self._shadows.is_unslotted(node)
        ):
            style = "display:none"
        if (box := self._boxes.get((tag, style, parent))) is None:
            box = box_of(tag, self._declarations(style), parent.inherited)
            self._boxes[tag, style, parent] = box
        start = self._attributes(attributes) if attributes and not box.is_shape else ""
        content: Iterable[LexborNode]
        if self._shadows:
            marks, content = self._shadows.visit(node, tag)
            start += marks
        else:
            content = node.iter(include_text=True)
        if (
            tag in _EMPTIED
            and "json" not in ((tag == "script" and attributes.get("type")) or "").lower()
        ):
            start, content = start + self._summary(node, tag, box), ()
        if box.edge > self._edge:
            self._edge = box.edge
        elif not self._edge and "class" in attributes and self._is_at_seam(box):
            self._edge = Edge.SEAM
        self._seen += box.is_shown
        self._nodes_left -= not box.is_shape
        self._chars_left -= len(start) + 1
        return box, start, content

    def _is_at_seam(self, box: Box) -> bool:
        follows_element = bool(self._previous) and self._out[-1].startswith("</")
        return follows_element and self._has_sheets and not box.inherited.is_monospaced

    def _attributes(self, attributes: Attributes) -> str:
        if len(attributes) > MAX_ATTRIBUTES:
            attributes = dict(islice(attributes.items(), MAX_ATTRIBUTES))
        written, valid = "", self._attribute_names
        for name, value in attributes.items():
            if name not in valid:
                if name.startswith("xml") or not _NAME.fullmatch(name):
                    continue
                valid.add(name)
            if not value:
                written += f' {name}=""'
            elif len(value) <= MAX_ATTRIBUTE_CHARS:
                if "&" in value or "<" in value or '"' in value or not value.isprintable():
                    value = escape(value)
                written += f' {name}="{value}"'
        return written

    def _summary(self, node: LexborNode, tag: str, box: Box) -> str:
        """Return the annotations that stand for the content of an element that is left empty."""
        marks = ""
        if tag == "iframe" and box.is_shown and (srcdoc := node.attributes.get("srcdoc")):
            marks = f' {tree.FRAME}="{len(self.frames)}"'
            self.frames.append(srcdoc)
        elif tag == "noscript":
            markup = node.text()  # With scripts on, its content is its markup as text.
            if image := _IMAGE.search(markup, 0, MAX_ATTRIBUTE_CHARS):
                source = (image[1] or image[2] or image[3] or "").replace("&amp;", "&")
                marks = f' {tree.IMAGE}="{escape(re.sub("&#0?38;", "&", source))}"'
            if len(markup) in NOSCRIPT_PAGE_CHARS:
                marks += f' {tree.MARKUP}="{escape(markup)}"'
        return marks

    def _write_text(self, text: str, box: Box, place: int) -> None:
        if box.in_drawing:
            return
        if text and not text.isspace():
            if place:
                self._out[place] = box.text_marks
                if box.is_code and box.is_unselectable and text.strip().isdigit():
                    self._out[place] += f' {tree.GUTTER}=""'
            if box.is_legible:
                if (
                    self._edge
                    and not box.is_code
                    and _stand_apart(self._previous, self._edge, text)
                ):
                    text = f" {text}"
                self._previous, self._edge = text, _NO_EDGE
                self._seen += 1
        elif box.is_legible:
            self._previous = ""
        if "&" in text or "<" in text or ">" in text:
            text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
        self._out.append(text)


def _stand_apart(before: str, edge: Edge, after: str) -> bool:
    """Return whether two texts of one line, with no space between them, are separate words."""
    if edge is _LINE_BREAK or not before or before[-1].isspace() or after[0].isspace():
        return False
    if after[0] in _CLINGS_LEFT or before[-1] in _CLINGS_RIGHT:
        return False
    ends = before[-2:] + after[:2]
    if edge is Edge.SEAM:
        # Markup also splits words, so only what no word or number runs on into is set apart.
        starts_anew = after[0].isupper() and not before[-1].isupper()
        is_number = before[-2:].isdigit() and after[0].isdigit()
        return len(before) > 1 and before[-1].isalnum() and (starts_anew or is_number)
    return edge is Edge.GAP or (len(ends) == 4 and ends.isalnum())
