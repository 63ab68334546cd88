"""The visible elements of a page, with how much text and what kind each holds."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MIN_PROSE = 50
MAX_PROSE_LINK_SHARE = 0.5

_FEW_ELEMENTS = 50


@dataclass(slots=True, eq=False)
class Part:
    """A visible element, with counts of the characters of text, links and prose in it."""

    element: Element
    tag: str
    parent: "Part | None" = field(repr=False)
    children: list["Part"] = field(default_factory=list, repr=False)
    index: int = 0  # Its index in reading order.
    end: int = 0  # The index after its last descendant.
    line: int = 0  # The characters of its own paragraph, outside any inner block.
    line_links: int = 0
    text: int = 0  # These three include all descendants.
    links: int = 0
    prose: int = 0

    @property
    def is_block(self) -> bool:
        return self.parent is None or (
            self.tag != "br" and self.element.get(tree.FLOW) in ("block", "cell")
        )

    @property
    def line_prose(self) -> int:
        plain = self.line - self.line_links
        is_prose = plain >= MIN_PROSE and self.line_links <= MAX_PROSE_LINK_SHARE * self.line
        return plain if is_prose else 0

    @property
    def is_heading(self) -> bool:
        return self.tag in tree.HEADINGS

    @property
    def is_small(self) -> bool:
        """Whether it has so few descendants that reading the text of all such parts is linear."""
        return self.end - self.index <= _FEW_ELEMENTS

    def holds(self, other: "Part") -> bool:
        return self.index <= other.index < self.end

    def lineage(self) -> Iterator["Part"]:
        """Yield the part and then its ancestors."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent


def outline(snapshot: Snapshot, skip: Container[Element]) -> list[Part]:
    """Return the parts in reading order, so that ``parts[p.index : p.end]`` is p's subtree."""
    parts: list[Part] = []
    root = Part(snapshot.root, snapshot.root.tag, None)
    pending = [(root, root, False)]
    while pending:
        part, block, linked = pending.pop()
        part.index = len(parts)
        parts.append(part)
        block = part if part.is_block else block
        linked = linked or _leads_away(part)
        for node in snapshot.content(part.element):
            if isinstance(node, str):
                part.text += _size(node)
            elif node not in skip:
                part.children.append(Part(node, node.tag, part))
        part.links = part.text * linked
        block.line += part.text
        block.line_links += part.links
        pending += [(child, block, linked) for child in reversed(part.children)]
    _add_up(parts)
    return parts


def _add_up(parts: list[Part]) -> None:
    for part in reversed(parts):
        part.end = part.children[-1].end if part.children else part.index + 1
        part.prose += part.line_prose
        if parent := part.parent:
            parent.text += part.text
            parent.links += part.links
            parent.prose += part.prose


def _leads_away(part: Part) -> bool:
    """Return whether the part counts as a link. Heading anchors and spelled-out URLs don't."""
    href = part.element.get("href") if part.tag == "a" else None
    if href is None or (part.element.text or "").startswith(("http://", "https://", "www.")):
        return False
    return not (href.startswith("#") and part.parent is not None and part.parent.is_heading)


def _size(text: str) -> int:
    """Count characters. A Chinese, Japanese or Korean one counts as two, since it says more."""
    text = tree.collapse(text)
    return (len(text) + len(text.encode())) // 2
