"""The markers of a list's items, numbered as the browser numbers them."""

import re
from collections.abc import Iterator
from itertools import repeat

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.tree import Element

LISTS = {"menu", "ol", "ul"}


def markers(element: Element) -> Iterator[str]:
    return _numbers(element) if element.tag == "ol" else repeat("- ")


def _numbers(ordered: Element) -> Iterator[str]:
    """Yield the marker of each visible item of an ``<ol>``."""
    items = [item for item in _items(ordered) if item.get(tree.HIDDEN) != "none"]
    step = 1 if ordered.get("reversed") is None else -1
    number = _integer(ordered.get("start"), 1 if step > 0 else len(items))
    for item in items:
        number = _integer(item.get("value"), number)
        if tree.is_visible(item):
            yield f"{number}. " if number >= 0 else "- "
        number += step


def _items(ordered: Element) -> Iterator[Element]:
    pending = list(reversed(ordered))
    while pending:
        element = pending.pop()
        if element.tag == "li":
            yield element
        elif element.tag not in LISTS:
            pending += reversed(element)


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"\s*-?[0-9]{1,8}\s*", value) else default
