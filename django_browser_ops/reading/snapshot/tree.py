"""The tree of a snapshot: the page's own elements, annotated with how they were rendered.

The annotations' tags and attributes start with an underscore, which no name from a page does.
"""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

# Kinds of the page's elements
FIELDS = ("input", "select", "textarea")
FRAMES = ("iframe", "frame")
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")

# Our tags
SHADOW = "_shadow"  # The last child of a host; holds its shadow tree.
SLOTTED = "_slotted"  # Stands in a slot for the host's child that is rendered there.
UNNAMED = "_unnamed"  # An element whose name XML cannot spell, such as <o:p>.

# Our attributes
HIDDEN = "_hidden"  # "none" if it takes no room, else "unseen". Set on every descendant too.
SELF_HIDDEN = "_self_hidden"  # Its own style would hide it even if its panel were opened.
FLOATING = "_floating"  # It is hidden, and would lie over the page if it were shown.
MUTE = "_mute"  # Its own text cannot be seen, though its children may be.
FLOW = "_flow"  # "block", "cell", or "chip" for a box within a line. Absent on inline text.
SPACING = "_spacing"  # "lines" if its own text keeps line breaks, "code" if also monospaced.
PINNED = "_pinned"  # It stays in place while the page scrolls.
POINTER = "_pointer"  # The mouse becomes a hand over it, and not over its parent.
LAYOUT = "_layout"  # x, y, width, height, font size, bold, struck.
STRUCK = "_struck"  # Its text is struck through. Set only where no browser gave a layout.
MOVED = "_moved"  # Ancestors were left out: it is inside an <svg>, or past the depth limit.
FRAME = "_frame"  # The index of its frame, whose root element becomes its child.
HOST = "_host"  # The number of this shadow host.
HOME = "_home"  # The number of the host whose child it is, and its place among the children.
BEFORE = "_before"  # The text that CSS generates at its start.
AFTER = "_after"  # The text that CSS generates at its end.
GUTTER = "_gutter"  # Its text is a number in code that cannot be selected: a line number.
SCRIPT = "_script"  # On a <span> that its style raises or lowers, "sup" or "sub".
IMAGE = "_image"  # On a <noscript>, the src of the first image in it.
MARKUP = "_markup"  # On a <noscript> that is long enough to be a page, its content as HTML.
FILE = "_file"  # On the root element of a PDF or an office file.
URL = "_url"  # On a document's root element, the URL that its links are relative to.

# Those of our attributes whose values come from the page, and so may hold a secret.
FROM_PAGE = (BEFORE, AFTER, IMAGE, MARKUP)


def is_visible(element: Element) -> bool:
    return element.get(HIDDEN) is None


def is_struck(element: Element) -> bool:
    return element.get(LAYOUT, "").endswith("1") or element.get(STRUCK) is not None


def is_editable(element: Element) -> bool:
    return element.get("contenteditable") in ("", "true", "plaintext-only")


def is_framed(element: Element) -> bool:
    return next(element.iterancestors(*FRAMES), None) is not None


def main_document(root: Element, tag: str) -> Iterator[Element]:
    """Yield the elements with a tag, or all for ``*``, except those inside frames."""
    walk = etree.iterwalk(root, events=("start",), tag=(tag, *FRAMES))
    for _, element in walk:
        if element.tag in FRAMES:
            walk.skip_subtree()
        if tag in ("*", element.tag):
            yield element


def role_of(element: Element) -> str:
    """Return the role that the page gave the element, or an empty string."""
    return element.get("role", "").strip().lower().partition(" ")[0]


def text_of(nodes: Iterable[object]) -> str:
    """Return the texts among the nodes of a walk, as one line."""
    return collapse("".join([node for node in nodes if isinstance(node, str)]))


def collapse(text: str) -> str:
    return " ".join(text.split())
