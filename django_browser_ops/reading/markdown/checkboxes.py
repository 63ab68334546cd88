"""Finds the state of checkboxes, radio buttons and switches."""

from itertools import islice

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_LABEL_NODES = 50

_ROLES = {"checkbox", "radio", "switch"}


def state_mark(element: Element) -> str | None:
    """Return ``[x]`` or ``[ ]`` if the element draws a box that can be checked."""
    if element.tag == "label":
        box = _box_drawn_by(element)
    else:
        box = element if _is_box(element) else None
    if box is not None:
        return "[ ]" if box.get("checked") is None else "[x]"
    state = element.get("aria-checked")
    if state is None or tree.role_of(element) not in _ROLES:
        return None
    return "[x]" if state == "true" else "[ ]"


def has_label(snapshot: Snapshot, box: Element) -> bool:
    """Return whether text that belongs to a box lies in it, around it or right after it."""
    labels = [box, *islice(box.iterancestors("label"), 1)]
    if (after := box.getnext()) is not None and after.tag == "label" and tree.is_visible(after):
        labels.append(after)
    nodes = (node for label in labels for node in islice(snapshot.walk(label), MAX_LABEL_NODES))
    return any(isinstance(node, str) and node.strip() for node in nodes)


def _is_box(element: Element) -> bool:
    return element.tag == "input" and element.get("type", "").lower() in ("checkbox", "radio")


def _box_drawn_by(label: Element) -> Element | None:
    """Return the hidden input in or beside a label that is styled to take its place."""
    target = label.get("for")
    beside = (label.getprevious(), label.getnext()) if target else ()
    nearby = [each for each in beside if each is not None and each.get("id") == target]
    for box in (*label.findall("input"), *label.findall("*/input"), *nearby):
        # One with neither a name nor a place is a style sheet's way to open a menu.
        is_field = box.get("name") or box.get(tree.HIDDEN) == "unseen"
        if _is_box(box) and not tree.is_visible(box) and is_field:
            return box
    return None
