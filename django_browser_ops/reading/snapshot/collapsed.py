"""Finds collapsed content: what a visitor reads by opening a ``<details>``, tab or accordion."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from typing import cast

from lxml import etree

from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.declared_styles import is_hidden_by_markup
from django_browser_ops.reading.snapshot.tree import Element

MAX_WRAPPERS = 4
MAX_TABS = 50
MAX_NAME_CHARS = 300
MAX_LINK_SHARE = 0.6
# Whether a panel is a list of links is judged by this many of its first elements.
SAMPLE_SIZE = 200

_OUTERMOST_HIDDEN = etree.XPath(f"descendant::*[@{tree.HIDDEN}][not(../@{tree.HIDDEN})]")
_CONTROLS = etree.XPath("(.//@aria-controls | .//@data-toggle | .//@data-bs-toggle)/..")
_REFERENCES = ("aria-controls", "data-bs-target", "data-target", "href")
_NEVER_PANELS = {"head", "input", "link", "meta", "noscript", "script", "style", "svg", "template"}
_NOT_BLOCKS = {"a", "button", "i", "span"}
_MENU_TAGS = {"dialog", "nav", "select"}
_MENU_ROLES = {
    *("alert", "alertdialog", "banner", "combobox", "dialog", "listbox"),
    *("menu", "menubar", "navigation", "search", "tooltip"),
}
_MENU_NAME = re.compile(
    r"(?<![a-z])(?:nav|navbar|navigation|cart|search|log-?in|share|error|success)(?![a-z])"
    r"|menu|drop-?down|modal|pop-?(?:up|over)|tooltip|drawer|off-?canvas|flyout|cookie|consent"
)
# snapshot.js reads the styles inside hidden boxes with such names. Keep its PANEL_HINT wider.
_PANEL_NAME = re.compile(
    r"(?:(?<![a-z])tab(?:s|bed)?|accordion|collaps[a-z]+|expand[a-z]*|faq|toggle|spoiler|disclosure)"
    r"[-_]*(?:item[-_]*)?(?:pane|content|body|block|answer|collapse|text)"
    r"|(?<!\S)(?:panel-)?collapse(?!\S)"
)
_GROUP_NAME = re.compile(r"accordion|collapsible|(?<![a-z])faq")
_TABS_NAME = re.compile(r"(?<![a-z])tab(?:s|bed)?(?![a-z])")
_OPENER_TAGS = {"button", "dt", "label", *tree.HEADINGS[1:]}
_OPENER_NAME = re.compile(r"title|head|question|toggle|trigger")

Children = Callable[[Element], list[Element]]


def collapsed_elements(root: Element, children: Children) -> set[Element]:
    """Return the elements that opening every ``<details>``, tab and accordion would show.

    Args:
        root: The root of a snapshot's tree.
        children: Returns the elements that are rendered directly inside one, hidden or not.
    """
    return _Search(root, children).run()


class _Search:
    """Opens the panels of one page from the outside in, without changing its tree."""

    def __init__(self, root: Element, children: Children) -> None:
        self.root = root
        self.children = children
        self.opened: set[Element] = set()
        self.in_menu: dict[Element | None, bool] = {None: False}

    def run(self) -> set[Element]:
        hidden = cast("list[Element]", _OUTERMOST_HIDDEN(self.root))
        self.opened.update(filter(self._can_open, self.root.iter("details")))
        while hidden:
            element = hidden.pop()
            if element not in self.opened and (panel := self._panel_of(element)) is not None:
                hidden += self._open(element, panel)
        return self.opened

    def _can_open(self, details: Element) -> bool:
        is_closed = details.get("open") is None and tree.is_visible(details)
        return is_closed and not self._is_in_menu(details)

    def _open(self, outer: Element, panel: Element) -> Iterator[Element]:
        """Open a panel with its wrappers, and yield the elements in it that stay hidden."""
        wrappers = list(_wrapped(outer))
        forced = wrappers[: wrappers.index(panel) + 1]
        pending = [outer]
        while pending:
            element = pending.pop()
            if element in forced or not (_hides_itself(element) or _is_menu(element)):
                self.opened.add(element)
                pending += self.children(element)
            else:
                yield element

    def _panel_of(self, element: Element) -> Element | None:
        """Return the panel that a hidden element is or wraps, or itself if it fills a shut one."""
        panel, parent = self._panel_in(element), element.getparent()
        if panel is None and parent is not None and _is_shut_around(parent, element):
            return None if self._panel_in(parent) is None else element
        return panel

    def _panel_in(self, element: Element) -> Element | None:
        """Return the panel that a hidden element is or wraps, if a visitor can open it."""
        parent = element.getparent()
        if element.tag in _NEVER_PANELS or parent is None:
            return None
        if parent.tag == "details" and parent in self.opened and not _hides_itself(element):
            return None if _is_menu(element) else element
        if element.tag == "img":
            # Lazy loaders keep an image transparent until it is scrolled to.
            is_waiting = element.get(tree.HIDDEN) == "unseen" and "lazy" in _names(element)
            return element if is_waiting else None
        for panel in _wrapped(element):
            if _is_menu(panel):
                return None
            if tree.role_of(panel) == "tabpanel" or panel.get("hidden") == "until-found":
                return None if self._is_in_menu(parent) else panel
            names = _names(panel)
            if _MENU_NAME.search(names):
                return None
            if _PANEL_NAME.search(names) or self._has_opener(panel):
                return panel if self._holds_content(element) else None
        is_panel = self._follows_opener(element) or _is_one_of_tabs(element, parent)
        return element if is_panel and self._holds_content(element) else None

    def _has_opener(self, panel: Element) -> bool:
        name = panel.get("id")
        return name is not None and any(map(self._is_opener, self._controls.get(name, ())))

    def _follows_opener(self, element: Element) -> bool:
        """Return whether the element comes after the heading or button of an accordion's item."""
        before, parent = element.getprevious(), element.getparent()
        if before is None or parent is None or not self._is_shown(before):
            return False
        if element.get(tree.FLOW) == "chip" or element.tag in _NOT_BLOCKS:
            return False
        if _ends_with_panel(before):
            return False
        is_heading = before.tag in _OPENER_TAGS or _OPENER_NAME.search(_names(before))
        names = f"{_names(parent)} {_names(before)}"
        return bool(is_heading and _GROUP_NAME.search(names)) or any(
            each.get("aria-expanded") == "false"
            and each.get("aria-controls") is None
            and self._is_opener(each)
            for each in islice(before.iter(), MAX_WRAPPERS)
        )

    def _is_opener(self, control: Element) -> bool:
        toggle = control.get("data-bs-toggle") or control.get("data-toggle")
        opens = (
            toggle in ("collapse", "pill", "tab")
            or tree.role_of(control) == "tab"
            or control.get("aria-expanded") is not None
        )
        has_popup = control.get("aria-haspopup", "false") != "false" or control.tag == "input"
        return opens and not has_popup and self._is_shown(control) and not self._is_in_menu(control)

    def _is_shown(self, element: Element) -> bool:
        return tree.is_visible(element) or element in self.opened

    def _holds_content(self, element: Element) -> bool:
        """Return whether a panel is text within the page, rather than a menu that lies over it."""
        if element.get(tree.FLOATING) is not None or self._is_in_menu(element.getparent()):
            return False
        text = links = 0
        for each in islice(element.iter(), SAMPLE_SIZE):
            size, parent = len((each.text or "").strip()), each.getparent()
            text += size + (0 if each is element else len((each.tail or "").strip()))
            links += size * (each.tag == "a" or (parent is not None and parent.tag == "a"))
        return links <= MAX_LINK_SHARE * text

    def _is_in_menu(self, element: Element | None) -> bool:
        path = []
        while element is not None and element not in self.in_menu:
            path.append(element)
            element = element.getparent()
        answer = self.in_menu[element]
        for each in reversed(path):
            answer = self.in_menu[each] = answer or _has_menu_role(each) or _is_site_header(each)
        return answer

    @cached_property
    def _controls(self) -> dict[str, list[Element]]:
        """The first few controls that refer to each id."""
        controls = defaultdict[str, list[Element]](list)
        for control in cast("list[Element]", _CONTROLS(self.root)):
            for name in " ".join(control.get(key, "") for key in _REFERENCES).split():
                if len(found := controls[name.removeprefix("#")]) < MAX_WRAPPERS:
                    found.append(control)
        return controls


def _wrapped(element: Element) -> Iterator[Element]:
    """Yield an element, then its only child, and so on."""
    for _ in range(MAX_WRAPPERS):
        yield element
        if len(element) != 1 or (element.text or "").strip() or (element[0].tail or "").strip():
            return
        element = element[0]


def _is_shut_around(box: Element, child: Element) -> bool:
    """Return whether a box has no height and its only child is clipped, as in a ``0fr`` grid."""
    if child.get(tree.HIDDEN) != "unseen" or child.getprevious() is not None:
        return False
    return child.getnext() is None and box.get(tree.LAYOUT, "").split()[3:4] == ["0"]


def _ends_with_panel(item: Element) -> bool:
    """Return whether an element is a whole item of an accordion: an opener and its hidden panel."""
    if item.tag in _OPENER_TAGS or item.get("aria-expanded") is not None or len(item) < 2:
        return False
    last = item[-1]
    is_block = last.tag not in _NOT_BLOCKS and last.tag not in _NEVER_PANELS
    return is_block and not tree.is_visible(last) and any(map(str.strip, map(str, last.itertext())))


def _is_one_of_tabs(element: Element, parent: Element) -> bool:
    """Return whether the element is in a box of tabs, beside a shown one of its own class."""
    kind = element.get("class", "").split()[:1]
    return bool(kind and _TABS_NAME.search(_names(parent))) and any(
        tree.is_visible(other) and other.get("class", "").split()[:1] == kind
        for other in islice(parent, MAX_TABS)
    )


def _hides_itself(element: Element) -> bool:
    return element.get(tree.SELF_HIDDEN) is not None or is_hidden_by_markup(element)


def _has_menu_role(element: Element) -> bool:
    return element.tag in _MENU_TAGS or tree.role_of(element) in _MENU_ROLES


def _is_site_header(element: Element) -> bool:
    around = element.iterancestors("article", "main", "section")
    return element.tag == "header" and next(around, None) is None


def _is_menu(element: Element) -> bool:
    return _has_menu_role(element) or element.get("popover") is not None


def _names(element: Element) -> str:
    return f"{element.get('id', '')} {element.get('class', '')}"[:MAX_NAME_CHARS].lower()
