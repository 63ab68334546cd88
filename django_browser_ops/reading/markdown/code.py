"""Renders code blocks, keeping their indentation."""

import re
from collections.abc import Container

from django_browser_ops.reading.markdown.escaping import fence_for
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

_LANGUAGE = re.compile(r"\blang(?:uage)?-([\w+#-]{1,30})")


def is_code_block(element: Element) -> bool:
    styled = element.get(tree.SPACING) == "code" and element.get(tree.FLOW) == "block"
    return styled or element.tag == "pre"


def code_lines(snapshot: Snapshot, element: Element, skip: Container[Element]) -> list[str]:
    code = _preformatted(snapshot, element, skip)
    if not code:
        return []
    classes = " ".join(part.get("class", "") for part in (element, *element.findall("code")))
    language = found[1] if (found := _LANGUAGE.search(classes)) else ""
    fence = fence_for(code, shortest=3)
    return [fence + language, *code.splitlines(), fence]


def _preformatted(snapshot: Snapshot, element: Element, skip: Container[Element]) -> str:
    """Return an element's text with its spaces, and a new line wherever layout starts one."""
    parts = ["\n"]
    pending: list[Element | str | None] = [element]
    # A button beside the code, such as "Copy", is no part of it.
    buttons = set(element.findall("button")) if element.find("code") is not None else set()
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node is None:  # The edge of a block.
            parts += [] if parts[-1].endswith("\n") else ["\n"]
        elif node.tag == "br":
            parts.append("\n")
        elif node not in skip and node not in buttons:
            edge = [None] if node.get(tree.FLOW) == "block" else []
            # Highlighters make a block of each line and keep its line break, which is not drawn.
            closing = [] if pending[-1:] == ["\n"] else edge
            pending += [*closing, *reversed(snapshot.content(node)), *edge]
    return "".join(parts).replace("\xa0", " ").lstrip("\n").rstrip()
