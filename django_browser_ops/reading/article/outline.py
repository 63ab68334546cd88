"""The visible blocks of a page, with how much text and what kind each holds.

Blocks are told by their tags and not by their styles, so that a page has the same ones with a
browser and without.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field

from django_browser_ops.reading.article import labels, menus
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MIN_PROSE = 50

_BLOCK_TAGS = """
    address article aside blockquote body caption center dd details dialog div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup legend li main menu nav ol p pre
    search section summary table td th tr ul
"""
_BLOCKS = frozenset(_BLOCK_TAGS.split())
_SENTENCES = frozenset(("p", "dt", "summary", *tree.HEADINGS))
_FRAGMENTS = _SENTENCES | {
    "blockquote",
    "dd",
    "dl",
    "li",
    "ol",
    "pre",
    "table",
    "td",
    "th",
    "tr",
    "ul",
}
_COUNTED_WHEN_EMPTY = frozenset(("br", "img", "td", "th", *tree.FIELDS))
_OPAQUE = frozenset(("select", "svg"))
# An inline element with one of these labels is a block, unless it is part of a sentence.
_SET_APART = labels.mask(
    *("advert", "button", "byline", "caption", "dialog", "menu", "navigation", "related"),
    *("share", "signup", "tags", "trail", "unseen"),
)
# What an element's text lies in
_LINK, _SENTENCE, _CODE, _BOLD, _JUMP, _NO_MENU = 1, 2, 4, 8, 16, 32
_STYLED = _LINK | _BOLD
_STATES = {"b": _BOLD, "strong": _BOLD, "code": _SENTENCE, "math": _SENTENCE}


@dataclass(slots=True, eq=False)
class Block:
    """A visible block, with counts of the characters of text, links and prose in it."""

    element: Element
    tag: str
    parent: "Block | None" = field(repr=False)
    names: str = ""
    labels: int = 0
    style: int = 0  # Equal for blocks with the same tag and first class.
    is_code: bool = False
    is_menu: bool = False  # If so, nothing in it was read.
    children: list["Block"] = field(default_factory=list, repr=False)
    index: int = 0  # Its index in reading order.
    end: int = 0  # The index after its last descendant.
    line: str = ""  # Its own text, outside any inner block.
    line_size: int = 0
    line_links: int = 0
    line_jumps: int = 0  # The part of its links that leads to a place on the same page.
    line_bold: int = 0
    line_prose: int = 0
    text: int = 0  # The counts from here on include all descendants.
    links: int = 0
    prose: int = 0
    lines: int = 0
    headings: int = 0
    images: int = 0
    fields: int = 0

    @property
    def is_heading(self) -> bool:
        return self.tag in tree.HEADINGS

    @property
    def is_fragment(self) -> bool:
        """Whether it is never a whole article, and may lose its meaning without its parent."""
        return self.tag in _FRAGMENTS

    def holds(self, other: "Block") -> bool:
        return self.index <= other.index < self.end

    def lineage(self) -> Iterator["Block"]:
        """Yield the block and then its ancestors."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent


def outline(snapshot: Snapshot, skip: Container[Element]) -> list[Block]:
    """Return the blocks in reading order, so that ``blocks[b.index : b.end]`` is b's subtree."""
    blocks = [Block(snapshot.root, "html", None)]
    texts: list[list[str]] = [[]]
    pending: list[tuple[Element | str, Block, int]] = [(snapshot.root, blocks[0], 0)]
    while pending:
        node, block, state = pending.pop()
        if isinstance(node, str):
            texts[block.index].append(node)
            if state & _STYLED:
                _count_styled(block, node, state)
            continue
        if node in skip:
            continue
        tag = node.tag
        content = [] if tag in _OPAQUE else snapshot.content(node)
        if not content and tag not in _COUNTED_WHEN_EMPTY:
            continue
        may_open = not state & _CODE and (tag in _BLOCKS or not state & _SENTENCE)
        if may_open and (inner := _open(node, tag, block)):
            texts[block.index].append(" ")
            block.children.append(inner)
            block, inner.index = inner, len(blocks)
            blocks.append(block)
            texts.append([])
            # Only the outermost is tested, which keeps the time linear.
            if inner.labels and not state & _NO_MENU and menus.may_be_menu(tag, inner.labels):
                inner.is_menu = menus.is_menu(node)
                if inner.is_menu:
                    continue
                state |= _NO_MENU
            state &= ~_SENTENCE
            state |= _CODE if block.is_code else _SENTENCE if tag in _SENTENCES else 0
        if tag == "a":
            state |= _link_state(node, block)
        elif tag == "img":
            block.images += 1
        elif tag == "br":
            texts[block.index].append(" ")
        elif tag in tree.FIELDS:
            block.fields += 1
        elif tag in _STATES:
            state |= _STATES[tag]
        if len(content) == 1:
            pending.append((content[0], block, state))
            continue
        for each in content:
            if isinstance(each, str) and not each.isspace():
                state |= _SENTENCE
                break
        for each in reversed(content):
            pending.append((each, block, state))
    _add_up(blocks, texts)
    return blocks


def _open(element: Element, tag: str, parent: Block) -> Block | None:
    """Return a block for the element, or ``None`` if it belongs to its parent's line."""
    names = labels.names_of(element, tag)
    found = labels.labels_of(tag, element.get("role"), names)
    if not (tag in _BLOCKS or found & _SET_APART or "-" in tag):
        return None
    is_code = tag == "pre" or element.get(tree.SPACING) == "code"
    return Block(element, tag, parent, names, found, hash((tag, names.partition(" ")[0])), is_code)


def _link_state(link: Element, block: Block) -> int:
    """Return how a link's text counts. Heading anchors and spelled-out URLs are plain text."""
    href = link.get("href")
    if href is None or (link.text or "").startswith(("http://", "https://", "www.")):
        return 0
    if href.startswith("#") and len(href) > 1:
        return 0 if block.is_heading else _LINK | _JUMP
    return _LINK


def _count_styled(block: Block, text: str, state: int) -> None:
    if text.isspace():
        return
    size = _size(tree.collapse(text))
    if state & _LINK:
        block.line_links += size
    if state & _JUMP:
        block.line_jumps += size
    if state & _BOLD:
        block.line_bold += size


def _add_up(blocks: list[Block], texts: list[list[str]]) -> None:
    for block in reversed(blocks):
        block.end = block.children[-1].end if block.children else block.index + 1
        if line := " ".join("".join(texts[block.index]).split()):
            block.line = line
            block.line_size = size = _size(line)
            plain = size - block.line_links
            if plain >= MIN_PROSE and plain >= block.line_links:
                block.line_prose = plain
                block.prose += plain
            block.text += size
            block.links += block.line_links
            block.lines += 1
        if block.text and block.tag in tree.HEADINGS:
            block.headings += 1
        if parent := block.parent:
            parent.text += block.text
            parent.links += block.links
            parent.prose += block.prose
            parent.lines += block.lines
            parent.headings += block.headings
            parent.images += block.images
            parent.fields += block.fields


def _size(text: str) -> int:
    """Count characters. A Chinese, Japanese or Korean one counts as two, since it says more."""
    return len(text) if text.isascii() else (len(text) + len(text.encode())) // 2
