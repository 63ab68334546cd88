"""Describes an element's position so that it can be found on other pages of the same layout."""

import re
import zlib
from itertools import takewhile
from typing import TypedDict

from django_browser_ops.llm.excerpts import words_of
from django_browser_ops.reading.extraction.page import Page, lineage
from django_browser_ops.reading.snapshot import Element

MAX_LABEL = 80

_LABEL_TAGS = {"th", "dt", "label"}
_INLINE_LABEL = re.compile(r"[^\W\d][^\d:]{0,40}:(?!\S)")


class Locator(TypedDict):
    """The stored description of where an element is. Its keys are stored, so they must stay."""

    path: list[str]
    """The tags and classes that lead to it. There are no positions, which shift unnoticed."""
    label: str | None
    """The text before it, or ``None`` once that has been seen to vary from page to page."""
    firm: bool
    """Whether the label is marked as one (a colon, ``<th>``), and so must always match."""
    after: str
    """The next line of text, where only that tells it from elements with the same path."""
    alone: bool
    """Whether it was the only element with this path."""
    place: list[int]
    """Inside a list's item: its index among the elements with this path, and their count."""


class Locators:
    """Writes and resolves locators in one page."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._text = page.text
        self._features: dict[Element, set[int]] = {}

    def describe(self, element: Element, scope: Element, *, is_labelled: bool = False) -> Locator:
        """Return an element's locator. ``is_labelled`` means that its text starts with a label."""
        path = self._path(element, scope)
        alike = self.follow(path, scope)
        label, firm = ("", True) if is_labelled else self._label(element, scope)
        is_counted = not firm and scope is not self._page.snapshot.root and element in alike
        # If several elements share the path and no label precedes this one, one may follow it.
        is_bare = not (firm or is_counted or len(alike) == 1) and self._starts_its_box(element)
        return Locator(
            path=path,
            label=label,
            firm=firm,
            after=self._next_line(element) if is_bare else "",
            alone=len(alike) == 1,
            place=[alike.index(element), len(alike)] if is_counted else [],
        )

    def find(self, locator: Locator, scope: Element) -> list[Element]:
        """Return the elements in the scope that match a locator's path, place and label."""
        alike = self.follow(locator["path"], scope)
        if locator["place"]:
            index, count = locator["place"]
            alike = [alike[index]] if len(alike) == count else []
        elif locator["alone"] and not locator["firm"] and len(alike) > 1:
            return []
        return [element for element in alike if self._fits(locator, element, scope)]

    def follow(self, path: list[str], scope: Element) -> list[Element]:
        """Return all the elements that a path leads to from the scope."""
        found = [scope]
        for depth, segment in enumerate(path, 1):
            children = (child for parent in found for child in self.children(parent))
            found = [
                child for child in children if self._segment(child, depth == len(path)) == segment
            ]
        return found

    def children(self, parent: Element) -> list[Element]:
        """Return the children that have visible text."""
        return [child for child in parent if range(*self._text.span(child))]

    def features(self, scope: Element, name: str) -> set[int]:
        """Return checksums of the scope's labels, element kinds and mentions of ``name``.

        A page that has a field which earlier pages lacked is expected to have a new checksum.
        """
        if scope not in self._features:
            self._features[scope] = {zlib.crc32(each.encode()) for each in self._signs(scope)}
        text = self._text.text[slice(*self._text.span(scope))].casefold()
        mentions = (f"{word} {text.count(word)}" for word in words_of(name) if word in text)
        return self._features[scope] | {zlib.crc32(each.encode()) for each in mentions}

    def _signs(self, scope: Element) -> set[str]:
        text, signs = self._text, set()
        start, end = text.span(scope)
        is_page = scope is self._page.snapshot.root
        for run in range(text.run(start), text.run(end - 1) + 1) if start < end else ():
            owner = text.owners[run]
            if is_page and self._page.is_aside(owner):
                continue
            words = text.text[text.starts[run] : text.run_end(run)].strip()
            signs.add(self._segment(owner, True))
            if owner.tag in _LABEL_TAGS or (is_page and self._opens_row(owner)):
                signs.add(masked(words[:MAX_LABEL]))
            elif label := _INLINE_LABEL.match(words):
                signs.add(label[0])
        return signs

    def _fits(self, locator: Locator, element: Element, scope: Element) -> bool:
        if locator["after"] and locator["after"] != self._next_line(element):
            return False
        if locator["firm"] and not locator["label"]:
            return True
        label, firm = self._label(element, scope)
        return not firm if locator["label"] is None else label == locator["label"]

    def _path(self, element: Element, scope: Element) -> list[str]:
        nodes = takewhile(lambda node: node is not scope, [element, *element.iterancestors()])
        return [self._segment(node, node is element) for node in nodes][::-1]

    def _segment(self, element: Element, is_last: bool) -> str:
        # Names with digits, and most classes of the outer boxes, are about one page only.
        names = [] if element.tag == "body" else element.get("class", "").split()
        names = [name[:MAX_LABEL] for name in names if not any(map(str.isdigit, name))]
        if not is_last:
            return ".".join([element.tag, *names[:1]])
        own = masked(element.get("id", "")[:MAX_LABEL])
        marks = f"#{own}" * bool(own) + ":struck" * self._page.is_struck(element)
        return ".".join([element.tag, *sorted(names)]) + marks

    def _label(self, element: Element, scope: Element) -> tuple[str, bool]:
        """Return the text before an element, and whether it is marked as a label."""
        text = self._text
        end, floor = text.span(element)[0], text.span(scope)[0]
        start = max(text.line(end)[0], floor, end - MAX_LABEL)
        if start > floor and not has_letters(text.text[start:end]):
            start = max(text.line(start - 1)[0], floor, end - MAX_LABEL)
        label = text.text[start:end].strip()
        tags = {node.tag for node in lineage(text.owner(start), 2)} if label else set()
        return masked(label), label.endswith((":", "：")) or bool(tags & _LABEL_TAGS)

    def _opens_row(self, element: Element) -> bool:
        """Return whether the element is the first of two cells in a repeated row, as a label is.

        List items don't count, because their text differs from page to page.
        """
        row = lineage(element, 2)[-1]
        twins = (other for other in (row.getprevious(), row.getnext()) if other is not None)
        is_pair = element.getprevious() is None and len(row) == 2 and row.tag != "li"
        return is_pair and any(
            self._segment(twin, False) == self._segment(row, False) for twin in twins
        )

    def _starts_its_box(self, element: Element) -> bool:
        return self._text.span(element)[0] == self._text.span(lineage(element, 2)[-1])[0]

    def _next_line(self, element: Element) -> str:
        end = self._text.span(element)[1]
        return masked(self._text.text[end : end + MAX_LABEL].strip().partition("\n")[0])


def widened(old: Locator, new: Locator) -> Locator | None:
    """Return a locator that matches both, or ``None`` if they differ in more than unmarked text."""
    if old == new:
        return new
    can_vary = not new["firm"] and (new["alone"] or new["place"])
    loose = new.copy()
    loose["label"] = None
    return loose if can_vary and {**old, "label": None} == loose else None


def masked(text: str) -> str:
    """Replace each run of digits with "0", since numbers differ from page to page."""
    return re.sub(r"\d+", "0", text)


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))
