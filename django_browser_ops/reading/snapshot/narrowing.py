"""Narrows a snapshot to the parts that ``only`` and ``without`` ask for."""

from collections.abc import Iterable, Mapping, Sequence, Set
from copy import deepcopy
from typing import Self

from django_browser_ops.errors import ElementNotFound
from django_browser_ops.reading.snapshot import tree
from django_browser_ops.reading.snapshot.snapshot import Snapshot
from django_browser_ops.reading.snapshot.tree import Element


def narrow(page: Snapshot, *, only: Sequence[str] = (), without: Sequence[str] = ()) -> Snapshot:
    """Return a snapshot of what ``only`` matches, less what ``without`` matches.

    Raises ``ElementNotFound`` if ``only`` is given and none of its selectors matches.
    """
    if page.plain_text is None:
        return NarrowedSnapshot(page, only, without)
    if only:
        raise ElementNotFound(f"A text file has no match for only={', '.join(only)!r}.")
    return page


def _matches(page: Snapshot, selectors: Sequence[str]) -> set[Element]:
    return {element for selector in selectors for element in page.select(selector)}


class NarrowedSnapshot(Snapshot):
    """A copy of some parts of a page. Selectors are still matched and written on the whole page.

    Each part keeps its ancestors, emptied of all else, so that a row is still in its table and a
    link in its frame.

    Attributes:
        page: The snapshot of the whole page.
        asked_for: The parts that ``only`` matched, and their ancestors.
    """

    def __init__(self, page: Snapshot, only: Sequence[str], without: Sequence[str]) -> None:
        wanted, unwanted = _matches(page, only) if only else {page.root}, _matches(page, without)
        if not wanted:
            raise ElementNotFound(f"Nothing on the page matches only={', '.join(only)!r}.")
        self.page = page
        self._only, self._without = only, without
        self._copies: dict[Element, Element] = {}
        stand_ins = {shown: stand_in for stand_in, shown in page._slotted.items()}
        around = _ancestors(wanted, stand_ins)
        inside = _descendants(wanted, page._slotted)
        root = self._copy(inside, around, _descendants(unwanted, page._slotted))
        for part in self._kept(e for e in wanted if stand_ins.get(e, e.getparent()) not in inside):
            # The text between two inline parts is gone, and they must not run together.
            if part.get(tree.FLOW) in (None, "chip"):
                part.set(tree.FLOW, "block")
        self._originals = {copy: original for original, copy in self._copies.items()}
        self.asked_for = set(self._kept(around | wanted))
        slotted = {
            self._copies[stand_in]: self._copies[shown]
            for shown, stand_in in stand_ins.items()
            if stand_in in self._copies and shown in self._copies
        }
        super().__init__(
            root, url=page.url, title=page.title, truncated=page.truncated, slotted=slotted
        )

    def expanded(self) -> Self:
        # The whole page is expanded, because a panel's button may be in a part that is left out.
        page = self.page.expanded()
        return self if page is self.page else type(self)(page, self._only, self._without)

    def select(self, css: str, within: Element | None = None) -> list[Element]:
        if within is not None and within not in self._originals:
            return []
        scope = None if within is None else self._originals[within]
        return self._kept(self.page.select(css, scope))

    def selector(self, element: Element) -> str:
        return self.page.selector(self.original(element))

    def original(self, element: Element) -> Element:
        """Return the whole page's element that this one is a copy of."""
        kept = (each for each in (element, *element.iterancestors()) if each in self._originals)
        return self._originals[next(kept, self.root)]

    def _kept(self, originals: Iterable[Element]) -> list[Element]:
        return [self._copies[each] for each in originals if each in self._copies]

    def _copy(self, inside: Set[Element], around: Set[Element], unwanted: Set[Element]) -> Element:
        """Return the root of the pruned copy, and note the copy of each element that is kept."""
        root = self._copies[self.page.root] = deepcopy(self.page.root)
        if self.page.root in unwanted:
            _leave_gap(root)
            return root
        pending = [self.page.root]
        while pending:
            original = pending.pop()
            parent, is_whole = self._copies[original], original in inside
            if not is_whole:
                parent.text = None
            for child, copy in zip(original, list(parent), strict=True):
                if not is_whole:
                    copy.tail = None
                is_kept = child in inside or child in around or child.tag == tree.SHADOW
                if is_kept and child not in unwanted:
                    self._copies[child] = copy
                    pending.append(child)
                elif is_kept or child.tag == "li":
                    _leave_gap(copy)
                else:
                    parent.remove(copy)
        return root


def _ancestors(parts: Set[Element], stand_ins: Mapping[Element, Element]) -> set[Element]:
    """Return the elements that hold the parts, in the DOM or through a slot."""
    found: set[Element] = set()
    pending = list(parts)
    while pending:
        element = pending.pop()
        for holder in (element.getparent(), stand_ins.get(element)):
            if holder is not None and holder not in found:
                found.add(holder)
                pending.append(holder)
    return found


def _descendants(parts: Set[Element], slotted: Mapping[Element, Element]) -> set[Element]:
    """Return the parts and all that they hold, in the DOM or through a slot."""
    found: set[Element] = set()
    pending = list(parts)
    while pending:
        if (element := pending.pop()) not in found:
            found.add(element)
            pending += [slotted[element]] if element in slotted else element
    return found


def _leave_gap(element: Element) -> None:
    """Empty an element but keep its place: a cell's column, an item's number, a block's break."""
    tail, flow, hidden = element.tail, element.get(tree.FLOW), element.get(tree.HIDDEN, "unseen")
    element.clear()
    element.tail = tail
    element.set(tree.HIDDEN, hidden)
    if flow:
        element.set(tree.FLOW, flow)
