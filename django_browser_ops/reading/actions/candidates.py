"""The actions that a person could take on a page."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django_browser_ops.reading.actions.accessible_names import Labels, accessible_name
from django_browser_ops.reading.actions.addresses import Addresses
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_ACTIONS = 50
MAX_RANKED = 5000
MAX_OPTIONS = 500

_METHODS = (
    dict.fromkeys(("button", "link", "menuitem", "option", "tab", "treeitem"), "click")
    | dict.fromkeys(("checkbox", "radio", "switch"), "check")
    | dict.fromkeys(("searchbox", "slider", "spinbutton", "textbox"), "fill")
)
_TAG_ROLES = {"button": "button", "select": "combobox", "summary": "button", "textarea": "textbox"}
_CONTROL_TAGS = {"a", "input", *_TAG_ROLES}
_CONTROL_ATTRIBUTES = {"contenteditable", "onclick", "role", tree.POINTER}
_INPUT_ROLES = dict.fromkeys(("button", "image", "reset", "submit"), "button") | {
    "checkbox": "checkbox",
    "file": "",
    "hidden": "",
    "number": "spinbutton",
    "radio": "radio",
    "range": "slider",
    "search": "searchbox",
}
# Words of an instruction that name a method rather than a target.
_VERBS = {
    "click": {"click", "follow", "go", "open", "press", "submit", "tap"},
    "fill": {"enter", "fill", "type", "write"},
    "select": {"choose", "pick", "select"},
    "check": {"check", "enable", "tick"},
}
_FILLERS = {"a", "an", "and", "for", "in", "into", "of", "on", "the", "to", "with"}


@dataclass(frozen=True, slots=True)
class _Candidate:
    """A control, with the method that operates it and a description for the caller."""

    element: Element
    method: str
    description: str


def candidate_actions(snapshot: Snapshot, instruction: str | None = None) -> list[dict[str, Any]]:
    """Return controls and then links, or with an instruction, the best matches first."""
    wanted = _words(instruction or "")
    labels = Labels(snapshot.root)
    candidates = [
        _candidate(snapshot, element, role, labels)
        for element, role in _controls(snapshot, labels)[: MAX_RANKED if wanted else MAX_ACTIONS]
    ]
    if wanted:
        candidates = _ranked(snapshot, candidates, wanted)
    addresses = Addresses(snapshot)
    return [_action(snapshot, each, wanted, addresses) for each in candidates[:MAX_ACTIONS]]


def _controls(snapshot: Snapshot, labels: Labels) -> list[tuple[Element, str]]:
    """Return the usable controls with their roles, links last."""
    root = snapshot.root
    styled = {
        label: field
        for field in root.iter("input")
        if is_styled_box(field, labels)
        for label in labels.of(field)
    }
    possible = (e for e in root.iterdescendants() if _may_be_control(e) or e in styled)
    shown = dict.fromkeys(styled.get(each, each) for each in snapshot.among(possible, root))
    found = [
        (element, role)
        for element in shown
        if (role := control_role(element) or _drawn_role(snapshot, element))
        and _is_usable(element, role)
    ]
    return sorted(found, key=lambda control: control[1] == "link")


def _may_be_control(element: Element) -> bool:
    """A quick test, which most elements fail."""
    return element.tag in _CONTROL_TAGS or not _CONTROL_ATTRIBUTES.isdisjoint(element.keys())


def is_styled_box(element: Element, labels: Labels) -> bool:
    """Return whether an element is a hidden checkbox or radio button with a label that shows."""
    if tree.is_visible(element) or element.get("type", "").lower() not in ("checkbox", "radio"):
        return False
    return any(label.tag == "label" and tree.is_visible(label) for label in labels.of(element))


def _drawn_role(snapshot: Snapshot, element: Element) -> str:
    """Return "button" for what only looks like one, unless it is the frame of a real control."""
    if element.get(tree.POINTER) is None or element.tag in ("html", "body", "label"):
        return ""
    related = (*element.iterancestors(), *islice(element.iterdescendants(), MAX_ACTIONS))
    is_alone = not any(map(control_role, related))
    return "button" if is_alone and accessible_name(snapshot, element) else ""


def control_role(element: Element) -> str:
    """Return the ARIA role of a control, or an empty string if the element is not one."""
    tag = element.tag
    if tag == "input":
        return _INPUT_ROLES.get(element.get("type", "").lower(), "textbox")
    if tag != "select" and element.get("role"):
        role = tree.role_of(element)
        if role in _METHODS or role == "combobox":
            return role
    if tag == "a" and element.get("href") is not None:
        return "link"
    if tree.is_editable(element):
        return "textbox"
    return _TAG_ROLES.get(tag) or ("button" if element.get("onclick") and tag != "body" else "")


def _is_usable(element: Element, role: str) -> bool:
    if element.get("aria-disabled") == "true" or element.get(tree.MOVED) is not None:
        return False
    if role == "link":
        return True
    if _METHODS.get(role) == "fill" and element.get("readonly") is not None:
        return False
    return all(e.get("disabled") is None for e in (element, *element.iterancestors("fieldset")))


def _candidate(snapshot: Snapshot, element: Element, role: str, labels: Labels) -> _Candidate:
    name = accessible_name(snapshot, element, labels.of(element))
    method = "select" if element.tag == "select" else _METHODS.get(role, "click")
    return _Candidate(element, method, f'{role} "{name}"' if name else role)


def _ranked(snapshot: Snapshot, candidates: list[_Candidate], wanted: set[str]) -> list[_Candidate]:
    """Sort candidates by the words they share with the instruction.

    Rare words count for more, and so do words in short names.
    """
    names = [_words(candidate.description) for candidate in candidates]
    hints = [_words(" ".join(_hints(snapshot, candidate.element))) for candidate in candidates]
    matches = [(name | hint) & wanted for name, hint in zip(names, hints, strict=True)]
    frequency = Counter(word for words in matches for word in words)

    def score(index: int) -> float:
        name, method = names[index], candidates[index].method
        total = sum(
            math.log(1 + len(candidates) / frequency[word]) * (1 if word in name else 0.5)
            for word in sorted(matches[index])
        )
        return total + len(name & wanted) / len(name) + 0.5 * bool(_VERBS[method] & wanted)

    return [candidates[index] for index in sorted(range(len(candidates)), key=score, reverse=True)]


def _hints(snapshot: Snapshot, element: Element) -> Iterator[str]:
    for attribute in ("href", "id", "name", "placeholder", "title", "type"):
        yield element.get(attribute, "")[:200]
    yield from map(snapshot.text, _options(element))


def _action(
    snapshot: Snapshot, candidate: _Candidate, wanted: set[str], addresses: Addresses
) -> dict[str, Any]:
    action: dict[str, Any] = {
        "description": candidate.description,
        "method": candidate.method,
        **addresses.of(candidate.element),
    }
    for option in _options(candidate.element) if wanted else ():
        text = snapshot.text(option)
        if (words := _words(text)) and words <= wanted:
            return action | {"arguments": [option.get("value", text)]}
    return action


def _options(element: Element) -> list[Element]:
    if element.tag != "select":
        return []
    return list(islice(filter(tree.is_visible, element.iter("option")), MAX_OPTIONS))


def _words(text: str) -> set[str]:
    words = set(re.findall(r"[^\W_]+", text.casefold())) - _FILLERS
    return {word if word.endswith("ss") else word.removesuffix("s") or word for word in words}
