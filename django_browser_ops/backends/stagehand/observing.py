"""Converts the actions that Stagehand observed into actions that can be proposed."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import stagehand

from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.accessible_names import Labels, accessible_name
from django_browser_ops.reading.actions.addresses import Addresses
from django_browser_ops.reading.actions.candidates import MAX_ACTIONS, control_role
from django_browser_ops.reading.snapshot import Element, Snapshot, tree
from django_browser_ops.values.action import Action

_METHODS = {
    "click": "click",
    "fill": "fill",
    "type": "fill",
    "press": "press",
    "selectOptionFromDropdown": "select",
}
_XPATH_PART = re.compile(r"(//?)([^/\[]+)(?:\[([1-9]\d*)\])?")


def proposable(observed: list[stagehand.Action], snapshot: Snapshot) -> list[dict[str, Any]]:
    """Return the supported actions on visible elements, each described in the page's words."""
    return list(islice(_actions(observed, snapshot), MAX_ACTIONS))


def _actions(observed: list[stagehand.Action], snapshot: Snapshot) -> Iterator[dict[str, Any]]:
    labels, addresses = Labels(snapshot.root), Addresses(snapshot)
    for each in observed:
        element = element_at(each.selector, snapshot)
        if element is None or not snapshot.is_visible(element):
            continue
        if action := _ours(each, snapshot.selector(element)):
            role = control_role(element) or element.tag
            name = accessible_name(snapshot, element, labels.of(element))
            where = addresses.of(element)
            yield {"description": f'{role} "{name}"' if name else role} | action | where


def _ours(observed: stagehand.Action, selector: str) -> dict[str, Any] | None:
    if not (method := _METHODS.get(observed.method or "")):
        return None
    action = {"method": method, "selector": selector}
    if not observed.arguments or (method, observed.arguments) == ("click", ["left"]):
        return action
    try:
        complete = Action(method, selector, observed.arguments)
    except InvalidInput:
        return None
    # A model may not suggest where a secret is typed, because the page can steer the model.
    return action if complete.secret_names else complete.to_dict()


def element_at(xpath: str, snapshot: Snapshot) -> Element | None:
    """Follow Stagehand's path, which goes straight into frames, and by ``//`` into shadow roots."""
    element, children = None, [snapshot.root]
    for axis, tag, place in _XPATH_PART.findall(xpath.removeprefix("xpath=")):
        if axis == "//":
            children = [inner for child in children if child.tag == tree.SHADOW for inner in child]
        namesakes = (child for child in children if child.tag == tag)
        if (element := next(islice(namesakes, int(place or 1) - 1, None), None)) is None:
            return None
        children = list(element)
    return element
