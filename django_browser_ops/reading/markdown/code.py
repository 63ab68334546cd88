"""Renders code blocks with their indentation, and without line numbers, prompts and buttons."""

import re
from collections.abc import Container, Iterator
from itertools import islice

from django_browser_ops.reading.markdown.escaping import fence_for
from django_browser_ops.reading.markdown.languages import language_of
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

# How many elements on each side of a block may belong to it, as its line numbers do.
_REACH = 3

_PROSE = (*tree.HEADINGS, "p", "pre", "table")
_GUTTER = re.compile(
    r"line[-_]?n(?:o|um)|gutter|blob-num|ln-num|select-none|(?<!\S)(?:lnt?|gl)(?!\S)", re.IGNORECASE
)
_NUMBERS = re.compile(r"[\d\s.:|]*")
_LINE = re.compile(r"(?<![a-z])line(?![a-z])")
_CODE_BOX = re.compile(
    r"(?<![a-z])(?:code|fragment|highlight|hljs|cm-content|view-lines|ace_text-layer)(?![a-z])",
    re.IGNORECASE,
)
_NOTEBOOK_PROMPT = re.compile(r"(?:In|Out)? ?\[[\d* ]*\]:")
_BUTTON_OR_LABEL = re.compile(r"copy|clipboard|(?<!\S)lang(?!\S)", re.IGNORECASE)


def code_parts(snapshot: Snapshot, element: Element) -> list[Element]:
    """Return the elements that hold a code block's text, one under another, if it is such a block.

    That is the element itself, or its lines, or the cells beside a table's line numbers.
    """
    tag = element.tag
    if tag == "pre":
        return [element]
    if tag == "table":
        return _cells_of_code(snapshot, element)
    is_styled = _is_styled_as_code(element)
    if not (is_styled or tag in ("code", "div")) or element.get(tree.FLOW) != "block":
        return []
    # A page may be set in the style of code from top to bottom.
    if is_styled and next(element.iterdescendants(*_PROSE), None) is not None:
        return []
    has_lines = tag in ("code", "div") and len(element)
    lines = _lines(snapshot, element, is_code=is_styled) if has_lines else []
    return lines or ([element] if is_styled else [])


def fenced(
    snapshot: Snapshot, block: Element, parts: list[Element], skip: Container[Element]
) -> list[str]:
    """Return the lines of the fence that holds the text of a block's parts."""
    texts = (_preformatted(snapshot, part, skip).removesuffix("\n") for part in parts)
    code = "\n".join(texts).replace("\xa0", " ").replace("\u200b", "").lstrip("\n").rstrip()
    if not code or _NOTEBOOK_PROMPT.fullmatch(code):
        return []
    fence = fence_for(code, shortest=3)
    language = language_of(block) or ("" if parts[0] is block else language_of(parts[0]))
    return [fence + language, *code.splitlines(), fence]


def trimmings(snapshot: Snapshot, root: Element) -> set[Element]:
    """Return the line numbers, copy buttons and language labels that stand beside ``<pre>``s."""
    found = set()
    for block in root.iter("pre"):
        before, after = block.itersiblings(preceding=True), block.itersiblings()
        for other in (*islice(before, _REACH), *islice(after, _REACH)):
            names = f"{other.get('class', '')} {other.get('title', '')}"
            is_control = other.tag in ("button", "span") and _BUTTON_OR_LABEL.search(names)
            if is_control or _is_gutter(snapshot, other):
                found.add(other)
    return found


def is_editor_gutter(snapshot: Snapshot, element: Element) -> bool:
    """Return whether an element is an editor's column of line numbers."""
    return element.get("aria-hidden") == "true" and _is_gutter(snapshot, element)


def _is_styled_as_code(element: Element) -> bool:
    return element.get(tree.SPACING) == "code"


def _is_gutter(snapshot: Snapshot, element: Element) -> bool:
    is_named = (
        element.get(tree.GUTTER) is not None
        or element.get("data-nosnippet") is not None
        or _GUTTER.search(element.get("class", ""))
        or "user-select" in element.get("style", "")
    )
    # Some highlighters give such a name to the block or the line that has the numbers.
    return bool(is_named) and all(map(_NUMBERS.fullmatch, _texts(snapshot, element)))


def _texts(snapshot: Snapshot, element: Element) -> Iterator[str]:
    return (node for node in snapshot.walk(element) if isinstance(node, str))


def _lines(snapshot: Snapshot, box: Element, *, is_code: bool) -> list[Element]:
    """Return the children of a box if each is one line of code, as in an editor."""
    first = box[0]
    if first.tag not in ("div", "pre", "span"):
        return []
    is_styled = is_code or _is_styled_as_code(first)
    classes = box.get("class", "")
    names = first.get("class", "").lower()
    is_line = ("line" in names and _LINE.search(names)) or "CodeMirror-code" in classes
    if not (is_styled or (is_line and (first.tag == "pre" or _CODE_BOX.search(classes)))):
        return []
    content = snapshot.content(box)
    lines = [node for node in content if not isinstance(node, str)]
    if tree.text_of(content):
        return []
    if any(line.tag != first.tag or line.get(tree.FLOW) != "block" for line in lines):
        return []
    if is_line or is_code:
        return lines
    if first.tag == "pre":
        return []
    # Blocks of code that only follow one another have lines of their own.
    texts = {line: "".join(_texts(snapshot, line)).strip() for line in lines}
    are_lines = all("\n" not in t and (not t or _is_styled_as_code(e)) for e, t in texts.items())
    return lines if are_lines and len(lines) > 1 else []


def _cells_of_code(snapshot: Snapshot, table: Element) -> list[Element]:
    """Return each row's last cell, if the cells before it hold only line numbers."""
    cells = []
    for part in snapshot.children(table):
        for row in [part] if part.tag == "tr" else snapshot.children(part):
            *gutters, cell = snapshot.children(row) or [row]
            if row.tag != "tr" or cell.tag != "td" or not _is_row_of_code(snapshot, gutters, cell):
                return []
            cells.append(cell)
    return cells


def _is_row_of_code(snapshot: Snapshot, gutters: list[Element], cell: Element) -> bool:
    if len(gutters) != 1 or not all(map(_NUMBERS.fullmatch, _texts(snapshot, gutters[0]))):
        return False
    [gutter] = gutters
    is_named = _GUTTER.search(gutter.get("class", "")) or gutter.get("data-line-number")
    is_code = _is_styled_as_code(cell) or _CODE_BOX.search(cell.get("class", ""))
    if is_named:
        return bool(
            is_code or cell.find(".//pre") is not None or _LINE.search(cell.get("class", ""))
        )
    return _is_styled_as_code(cell) or all(e.find(".//pre") is not None for e in (gutter, cell))


def _is_blank_row(snapshot: Snapshot, row: Element) -> bool:
    return len(row) > 0 and not any(map(str.strip, _texts(snapshot, row[-1])))


def _preformatted(snapshot: Snapshot, element: Element, skip: Container[Element]) -> str:
    """Return an element's text with its spaces, and a new line wherever layout starts one."""
    if element.tag == "td" and not _is_styled_as_code(element):
        # The white space of the markup around a cell's <pre> is not drawn.
        element = next(element.iter("pre"), element)
    parts = ["\n"]
    pending: list[Element | str | None] = [element]
    # A button beside the code, such as "Copy", is no part of it.
    buttons = set(element.iter("button")) if element.find("code") is not None else set()
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node is None:  # The edge of a block.
            parts += [] if parts[-1].endswith("\n") else ["\n"]
        elif node.tag == "br":
            parts.append("\n")
        elif node in skip or node in buttons:
            continue
        elif node is element or not _is_gutter(snapshot, node):
            edge = [None] if node.get(tree.FLOW) == "block" else []
            # Highlighters make a block of each line and keep its line break, which is not drawn.
            closing = [] if pending[-1:] == ["\n"] else edge
            if node.tag == "tr" and _is_blank_row(snapshot, node):
                pending += ["\n", None]
                continue
            pending += [*closing, *reversed(snapshot.content(node)), *edge]
    return "".join(parts[1:])
