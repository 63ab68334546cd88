"""Tell a site's large menus at a glance. They are half of most pages, and need not be read."""

from lxml import etree

from django_browser_ops.reading.article import labels
from django_browser_ops.reading.snapshot.tree import Element

MIN_LINKS = 10
MAX_CHARS_A_LINK = 50

_DECLARED = labels.mask("footer", "header", "navigation")
_NAMED = labels.mask("menu")


def may_be_menu(tag: str, found: int) -> bool:
    """Return whether an element with this tag and these labels says that it is navigation."""
    is_said = found & _DECLARED or (tag == "ul" and found & _NAMED)
    return bool(is_said) and not found & labels.NOTE


def is_menu(element: Element) -> bool:
    """Return whether such an element has many links, little other text, and no sign of content."""
    links = sum(1 for _ in element.iter("a"))
    if links < MIN_LINKS or next(element.iter("h1", "main", "pre"), None) is not None:
        return False
    text = etree.tostring(element, method="text", encoding="unicode", with_tail=False)
    return sum(map(len, text.split())) <= MAX_CHARS_A_LINK * links
