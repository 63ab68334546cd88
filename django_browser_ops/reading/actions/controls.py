"""Finds the element that an action names, and what it is called."""

import cssselect
from lxml import etree

from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.accessible_names import (
    Labels,
    accessible_name,
    name_in_markup,
)
from django_browser_ops.reading.actions.candidates import control_role, is_styled_box
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.values.action import Action
from django_browser_ops.values.selectors import BOUNDARY

_FILE_FIELD = "file field"
_ROLES = {
    "fill": ("textbox", "searchbox", "spinbutton", "slider", "combobox"),
    "check": ("checkbox", "radio", "switch"),
    "upload": (_FILE_FIELD,),
}


class Absent(InvalidInput):
    """The page does not show the target now. It may do so later."""


class Controls:
    """Finds the elements of actions in one page."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.labels = Labels(snapshot.root)

    def find(self, action: Action, *, hidden_too: bool = False) -> Element:
        """Return the one element that suits an action, or raise ``InvalidInput`` or ``Absent``."""
        selector = action.selector
        matches = self._select(selector)
        # Pages hide a file field behind a button of their own.
        hidden_too |= action.method == "upload"
        found = list(filter(self._is_shown, matches)) or (matches if hidden_too else [])
        # As in a browser, "body > button" does not also mean the one in a frame's body.
        found = [each for each in found if _depth(each) == selector.count(BOUNDARY)] or found
        if not found:
            why = "is hidden" if matches else "is missing from the page"
            raise Absent(f"The target {selector!r} {why}.")
        if action.expect is not None:
            found = self._named(found, action.expect, selector)
        if len(found) > 1 and action.method != "wait":
            raise InvalidInput(f"The target {selector!r} is ambiguous: {len(found)} match.")
        role, is_select = role_of(found[0], action), found[0].tag == "select"
        if role not in _ROLES.get(action.method, (role,)) or (
            action.method in ("fill", "select") and is_select != (action.method == "select")
        ):
            raise InvalidInput(f"{selector!r} is a {role}, where {action.method} is no use.")
        return found[0]

    def name_of(self, element: Element, *, in_markup: bool = False) -> str:
        """Return an element's name. The one ``in_markup`` is the same whether or not it shows."""
        if tree.is_editable(element):  # Its text is its value.
            return element.get("aria-label", "")
        name = name_in_markup if in_markup else accessible_name
        return name(self.snapshot, element, self.labels.of(element))

    def _select(self, selector: str) -> list[Element]:
        try:
            return self.snapshot.select(selector)
        except (cssselect.SelectorError, etree.Error, RecursionError) as error:
            message = f"{selector!r} is not a selector that can be used: {error}"
            raise InvalidInput(message) from None

    def _is_shown(self, element: Element) -> bool:
        return tree.is_visible(element) or is_styled_box(element, self.labels)

    def _named(self, elements: list[Element], wanted: str, selector: str) -> list[Element]:
        names = {each: self._names_of(each) for each in elements}
        if named := [each for each in elements if _plain(wanted) in map(_plain, names[each])]:
            return named
        name = next(iter(names[elements[0]]), "")
        raise Absent(f'The target {selector!r} is named "{name}", not "{wanted}".')

    def _names_of(self, element: Element) -> list[str]:
        """Return what a person sees it called, and what a screen reader does."""
        labels = " ".join(map(self.snapshot.text, self.labels.of(element)))
        names = (self.name_of(element), self.name_of(element, in_markup=True), labels)
        return list(filter(None, names))


def role_of(element: Element, action: Action) -> str:
    is_for_files = element.tag == "input" and element.get("type", "").lower() == "file"
    if is_for_files and action.method == "upload":
        return _FILE_FIELD
    return control_role(element) or "element"


def is_disabled(element: Element) -> bool:
    return element.get("disabled") is not None or element.get("aria-disabled") == "true"


def _plain(name: str) -> str:
    """Return a name without its case, and the marks that a form adds to a label."""
    return tree.collapse(name).casefold().rstrip(" *:")


def _depth(element: Element) -> int:
    return sum(1 for _ in element.iterancestors(tree.SHADOW, *tree.FRAMES))
