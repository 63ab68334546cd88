"""Reads a page as a person does its lines, each sum on one line with its label."""

import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from django_browser_ops.engine.guard.sums import Sum, sums_in, without, without_signs
from django_browser_ops.reading.actions.candidates import control_role
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

_LONGEST_CONTINUATION = 60
_SPELLINGS = str.maketrans("−–—‐‑’٫٬", "-----'.,", "\u200b\u200e\u200f\u061c\u2060\xad")


@dataclass(eq=False)
class Line:
    """Some text that is read together, and the elements that show it."""

    text: str = ""
    elements: list[Element] = field(default_factory=list)

    @cached_property
    def sums(self) -> list[Sum]:
        return sums_in(self.text)

    def is_in(self, boxes: Container[Element]) -> bool:
        """Return whether any of the line is in one of some elements."""
        return any(box in boxes for each in self.elements for box in _path(each))


def plain(text: str) -> str:
    """Return a text with one spelling for each digit, separator and dash."""
    text = unicodedata.normalize("NFKC", text).translate(_SPELLINGS)
    text = re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), tree.collapse(text))
    return re.sub(r"(?<=\d) ([.,]) ?(?=\d\d(?!\d))", r"\1", text)


def lines_of(page: Snapshot, box: Element, *, skip: Container[Element] = ()) -> list[Line]:
    """Return the lines that an element shows, with its fields' values and no struck-out sums."""
    blocks = [block for block in _blocks(page, box, skip) if block.text]
    lines: list[Line] = []
    is_label_next = False
    for index, block in enumerate(blocks):
        before, after = lines[-1] if lines else None, blocks[index + 1 : index + 2]
        is_figure = _is_figure(block.text)
        joins = before is not None and (is_label_next or _continues(before, block, is_figure))
        is_label_next = is_figure and _belongs_to_next(before if joins else None, block, after)
        if before is not None and joins and not is_label_next:
            lines[-1] = Line(plain(f"{before.text} {block.text}"), before.elements + block.elements)
        else:
            lines.append(block)
    return lines


def shown_value(page: Snapshot, control: Element) -> str:
    """Return what a field shows."""
    if control.tag == "select":
        return ", ".join(map(page.text, control.findall(".//option[@selected]")))
    if control_role(control) in ("checkbox", "radio"):
        return ""
    return control.get("value") or control.text or ""


def common_box(first: Element, second: Element) -> Element:
    """Return the smallest element that holds two others."""
    around = set(_path(first))
    return next(box for box in _path(second) if box in around)


def _path(element: Element) -> list[Element]:
    return [element, *element.iterancestors()]


def _blocks(page: Snapshot, box: Element, skip: Container[Element]) -> Iterator[Line]:
    texts: list[str] = []
    owners: dict[Element, None] = {}
    pending: list[tuple[Element | str | None, Element]] = [(None, box), (box, box)]
    while pending:
        node, owner = pending.pop()
        if node is None:
            yield Line(plain("".join(texts)), list(owners))
            texts, owners = [], {}
        elif isinstance(node, str):
            if tree.is_struck(owner) and (re.search(r"\d", node) or _is_figure(node)):
                continue
            is_cents = _is_raised(page, node, owner, list(owners)[-1:])
            if is_cents and (written := "".join(texts).rstrip())[-1:].isdigit():
                texts = [f"{written}."]
            texts.append(node.lstrip() if is_cents else node)
            if not node.isspace() or owner.tag == "input":
                owners[owner] = None
        elif node not in skip:
            is_button = control_role(node) == "button"
            is_block = node.get(tree.FLOW) == "block" or node.tag == "br" or is_button
            edge = None if is_block else " " if node.get(tree.FLOW) == "cell" else ""
            is_field = node.tag in tree.FIELDS
            inside = [f" {shown_value(page, node)} "] if is_field else page.content(node)
            pending += [(each, node) for each in (edge, *reversed(inside), edge) if each != ""]


def _is_raised(page: Snapshot, text: str, owner: Element, previous: list[Element]) -> bool:
    """Return whether two digits are the cents of the number before them, as in 19⁹⁹."""
    if not re.fullmatch(r"\s*\d\d\s*", text):
        return False
    if owner.tag == "sup" or owner.get(tree.SCRIPT) == "sup":
        return True
    own, before = page.layout(owner), page.layout(previous[0]) if previous else None
    return bool(own and before and own.font_size < before.font_size * 0.85)


def _is_figure(text: str) -> bool:
    """Return whether a text has numbers or signs, and no word."""
    rest = without_signs(without(text, sums_in(text, bare=True)))
    return rest != text and not re.search(r"[^\W\d]", rest)


def _continues(before: Line, block: Line, is_figure: bool) -> bool:
    """Return whether a block goes on with a line, as a sum does or the "per month" after it."""
    rows = [next((b for b in _path(e.elements[0]) if b.tag == "tr"), None) for e in (before, block)]
    is_option = control_role(block.elements[0]) in ("checkbox", "radio")
    if rows[0] is not rows[1] or is_option or any(map(_is_button, (before, block))):
        return False
    if is_figure:
        # After a sum, a bare number is its cents, or else a clock or a count of its own.
        is_more = block.sums or re.fullmatch(r"[.,]?\d\d|[^\d]+", block.text)
        return len(before.text) <= 4 * _LONGEST_CONTINUATION and bool(is_more or not before.sums)
    goes_on = block.text[0] in "/+×(" or (block.text[0].islower() and not block.sums)
    return goes_on and bool(before.sums) and len(block.text) <= _LONGEST_CONTINUATION


def _belongs_to_next(before: Line | None, figure: Line, after: list[Line]) -> bool:
    """Return whether a figure's label comes after it, in a smaller box than the line before."""
    if not after or _is_figure(after[0].text) or _is_button(after[0]) or after[0].sums:
        return False
    box = common_box(figure.elements[0], after[0].elements[0])
    return before is not None and box not in _path(before.elements[-1])


def _is_button(line: Line) -> bool:
    return any(control_role(box) == "button" for box in _path(line.elements[0])[:4])
