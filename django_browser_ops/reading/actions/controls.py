"""Finds the element that an action names, and what it is called."""

import re
from heapq import nlargest
from itertools import islice, pairwise

import cssselect
from lxml import etree

from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.accessible_names import (
    Labels,
    accessible_name,
    name_in_markup,
)
from django_browser_ops.reading.actions.candidates import control_role, is_styled_box
from django_browser_ops.reading.actions.records import Records
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.selectors import BOUNDARY
from django_browser_ops.values.action import Action

NEAREST_SHOWN = 3

_MAX_COMPARED = 500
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
        self.records = Records(snapshot)

    def find(self, action: Action, *, hidden_too: bool = False) -> Element:
        """Return the one element that suits an action, or raise ``InvalidInput`` or ``Absent``."""
        found = self.matches(action, hidden_too=hidden_too)
        if len(found) > 1 and action.method != "wait":
            raise InvalidInput(
                f"The target {_called(action)} is ambiguous: {len(found)} match."
                f"{self._in_records(found)}"
            )
        return found[0]

    def matches(self, action: Action, *, hidden_too: bool = False) -> list[Element]:
        """Return the elements that suit an action. If there are none, raise as ``find`` does."""
        selector = action.selector
        if not (matches := self._select(selector)):
            raise Absent(f"The target {selector!r} is missing from the page.{self._near(action)}")
        if action.within is not None:
            matches = self._within(matches, action.within, selector)
        # Pages hide a file field behind a button of their own.
        hidden_too |= action.method == "upload"
        found = list(filter(self._is_shown, matches)) or (matches if hidden_too else [])
        # As in a browser, "body > button" does not also mean the one in a frame's body.
        found = [each for each in found if _depth(each) == selector.count(BOUNDARY)] or found
        if not found:
            raise Absent(f"The target {_called(action)} is hidden.")
        if action.expect is not None:
            found = self._named(found, action.expect, selector)
        if len(found) == 1 and not _suits(found[0], action):
            role = role_of(found[0], action)
            raise InvalidInput(f"{selector!r} is a {role}, where {action.method} is no use.")
        return found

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

    def _within(self, elements: list[Element], words: str, selector: str) -> list[Element]:
        if found := self.records.holding(elements, words):
            return found
        names = _nearest(words, {self.records.name_of(each): "" for each in elements})
        nearest = f" The nearest are {', '.join(map(repr, names))}." if names else ""
        raise Absent(f"No record with the target {selector!r} holds the words {words!r}.{nearest}")

    def _in_records(self, elements: list[Element]) -> str:
        names = list(filter(None, map(self.records.name_of, elements[:NEAREST_SHOWN])))
        if len(set(names)) < 2:
            return ""
        return f" Name one record with within, such as {', '.join(repr(n[:60]) for n in names)}."

    def _near(self, action: Action) -> str:
        """Name the controls that are most like a target which is missing."""
        shown = (each for each in self.snapshot.elements(self.snapshot.root) if control_role(each))
        described = {}
        for each in islice((each for each in shown if _suits(each, action)), _MAX_COMPARED):
            name, selector = self.name_of(each), self.snapshot.selector(each)
            hints = " ".join(each.get(key, "") for key in ("id", "name", "class"))
            described[f'{control_role(each)} "{name}" at {selector}'] = f"{name} {hints}"
        wanted = " ".join(re.findall(r"[\w-]+", f"{action.expect or ''} {action.selector}"))
        nearest = _nearest(wanted, described)
        return f" The nearest matches are: {'; '.join(nearest)}." if nearest else ""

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


def _suits(element: Element, action: Action) -> bool:
    role, is_select = role_of(element, action), element.tag == "select"
    if action.method in ("fill", "select") and is_select != (action.method == "select"):
        return False
    return role in _ROLES.get(action.method, (role,))


def _called(action: Action) -> str:
    return f"{action.selector!r}{f' within {action.within!r}' if action.within else ''}"


def _nearest(wanted: str, texts: dict[str, str]) -> list[str]:
    """Return the keys whose texts, or which themselves, are most like the wanted words."""
    pairs = _letter_pairs(wanted)

    def likeness(key: str) -> float:
        theirs = _letter_pairs(texts[key] or key)
        return len(pairs & theirs) / (len(pairs | theirs) or 1)

    return [key[:200] for key in nlargest(NEAREST_SHOWN, filter(None, texts), key=likeness)]


def _letter_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(text[:200].casefold()))


def is_disabled(element: Element) -> bool:
    return element.get("disabled") is not None or element.get("aria-disabled") == "true"


def _plain(name: str) -> str:
    """Return a name without its case, and the marks that a form adds to a label."""
    return tree.collapse(name).casefold().rstrip(" *:")


def _depth(element: Element) -> int:
    return sum(1 for _ in element.iterancestors(tree.SHADOW, *tree.FRAMES))
