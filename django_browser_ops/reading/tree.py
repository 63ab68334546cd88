"""The tree of a snapshot: the page's own elements, and our facts about them.

Our tags and attributes start with an underscore, which no name taken from a page does.
"""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element

# Tags
SHADOW = "_shadow"  # The last child of a host; holds its shadow tree.
SLOTTED = "_slotted"  # Stands in a slot for the host's child that is rendered there.
UNNAMED = "_unnamed"  # An element whose name XML cannot spell, such as <o:p>.

# Attributes
HIDDEN = "_hidden"  # "none" if it takes no room, else "unseen". Set on every descendant too.
MUTE = "_mute"  # Its own text cannot be seen, though its children may be.
FLOW = "_flow"  # "block", "cell", or "chip" for a box within a line. Absent on inline text.
SPACING = "_spacing"  # "lines" if its own text keeps line breaks, "code" if also monospaced.
PINNED = "_pinned"  # It stays in place while the page scrolls.
LAYOUT = "_layout"  # x, y, width, height, font size, bold, struck.
MOVED = "_moved"  # Ancestors were left out: it is inside an <svg>, or past the depth limit.
FRAME = "_frame"  # The index of its frame, whose root element becomes its child.
HOST = "_host"  # The number of this shadow host.
HOME = "_home"  # The number of the host whose child it is, and its place among the children.
URL = "_url"  # On a document's root element, the URL that its links are relative to.


def is_visible(element: Element) -> bool:
    return element.get(HIDDEN) is None


def role_of(element: Element) -> str:
    """Return the role that the page gave the element, or an empty string."""
    return element.get("role", "").strip().lower().partition(" ")[0]


def collapse(text: str) -> str:
    return " ".join(text.split())
