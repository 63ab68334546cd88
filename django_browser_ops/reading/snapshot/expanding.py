"""Changes the elements of a snapshot's copy, so that all that a visitor can read is shown."""

from typing import cast

from lxml import etree

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.boxes import default_flow
from django_browser_ops.reading.snapshot.tree import Element

_GENERATING = etree.XPath(f"descendant::*[@{tree.BEFORE} or @{tree.AFTER}]")


def show(element: Element) -> None:
    """Mark a collapsed element as visible. It has no layout, since it was never drawn."""
    element.attrib.pop(tree.HIDDEN, "")
    element.attrib.pop(tree.MUTE, "")
    flow = element.get(tree.FLOW) or default_flow(element.tag)
    if flow:
        # The gap between boxes in a line could not be measured, so each is set apart.
        element.set(tree.FLOW, "cell" if flow == "chip" else flow)


def with_generated_text(root: Element) -> list[Element]:
    """Return the elements whose ``::before`` or ``::after`` has text."""
    return cast("list[Element]", _GENERATING(root))


def insert_generated_text(element: Element) -> None:
    """Make the text of ``::before`` and ``::after`` part of the element's own."""
    before, after = element.attrib.pop(tree.BEFORE, ""), element.attrib.pop(tree.AFTER, "")
    element.text = f"{before!s}{element.text or ''}"
    if len(element):
        element[-1].tail = f"{element[-1].tail or ''}{after!s}"
    else:
        element.text = f"{element.text}{after!s}"
