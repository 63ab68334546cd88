"""The text and elements of a page that shows little. A long page is given up on at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MAX_ELEMENTS = 5_000
_NAMING = ("id", "class", "name", "alt", "src", "action")
_BREAK = "\x1e"  # White space that no snapshot holds, since XML forbids it.


@dataclass(frozen=True, slots=True, kw_only=True)
class ShortPage:
    """All that a short page shows: each block's text as a line, and the visible elements."""

    lines: list[str]
    elements: list[Element]

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        *,
        max_bytes: int,
        is_mute: Callable[[Element], bool] = lambda _: False,
    ) -> Self | None:
        """Return the page, or ``None`` if it shows more than ``max_bytes`` of text.

        An element for which ``is_mute`` holds is listed, but nothing inside it is.
        """
        texts: list[str] = []
        elements: list[Element] = []
        pending = snapshot.content(snapshot.root)[::-1]
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                texts.append(node)
                if not node.isspace():
                    max_bytes -= size_of(tree.collapse(node))
            else:
                elements.append(node)
                if node.get(tree.FLOW) in ("block", "cell"):
                    texts.append(_BREAK)
                    pending.append(_BREAK)
                if (content := snapshot.content(node)) and not is_mute(node):
                    pending += reversed(content)
            if max_bytes < 0 or len(elements) > MAX_ELEMENTS:
                return None
        if snapshot.layout(snapshot.root) is None:
            # Without a browser no frame is drawn, though a visitor would see it.
            elements += snapshot.root.iter("iframe")
        lines = map(tree.collapse, "".join(texts).split(_BREAK))
        return cls(lines=[line for line in lines if line], elements=elements)

    @property
    def text(self) -> str:
        return " ".join(self.lines)


def size_of(text: str) -> int:
    """Return a text's size in UTF-8, which is fairer than its length to Chinese and Japanese."""
    return len(text.encode(errors="replace"))


def names_of(element: Element) -> str:
    """Return what the markup calls an element, and the address that it loads or posts to."""
    present = element.keys()
    values = [element.get(name, "")[:300] if name in present else "" for name in _NAMING]
    return " ".join([element.tag, *values])
