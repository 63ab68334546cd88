"""Joins the pages that a listing shows under one URL, so that they are read as one long page."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field

from django_browser_ops.reading.next_page.buttons import Button
from django_browser_ops.reading.next_page.labels import is_about_paging
from django_browser_ops.reading.snapshot import MAX_NODES, Element, Snapshot, tree

_ITEMS = ("li", "tr", "dt", "dd", "article", *tree.HEADINGS)
_DETAILS = ("dd", "p", "span", "a", "b", "i", "em", "strong", "small", "time", "img", "br", "hr")
_MAX_DEPTH = 100
_CHANGING_TEXTS = 2
"""How many texts, such as "Showing 10 of 50", may go from a page that has only grown."""

Kind = tuple[str, str]


class JoinedPages:
    """The first page, with the items of each later one added to its list.

    An item that was shown before is not added again. Where it is unclear what the list is, the
    whole part that changed is added, so that nothing is lost.

    Args:
        first: The first page. It is not changed, and neither are the others.
        button: The control that shows its next items.
    """

    def __init__(self, first: Snapshot, button: Button) -> None:
        self._shown = first
        self._begin(first, button)

    @property
    def is_full(self) -> bool:
        """Whether it is as large as a snapshot may be."""
        return self._nodes >= MAX_NODES

    def add(self, page: Snapshot, button: Button | None, *, may_have_grown: bool) -> None:
        """Take in what is shown after a click.

        Args:
            page: What is shown.
            button: Its control for the next items, if it has one.
            may_have_grown: Whether the control that was clicked said that it adds items.
        """
        if may_have_grown and not self._parts and _has_grown(self._shown, page):
            self._begin(page, button)
        else:
            self._truncated |= page.truncated
            self._join(self._root, self._copy(page)[page.root], depth=0)
        self._shown = page

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self._root,
            url=self._url,
            title=self._title,
            truncated=self._truncated,
            slotted=self._slotted,
            has_generated_text=True,
        )

    def _begin(self, page: Snapshot, button: Button | None) -> None:
        self._url, self._title, self._truncated = page.url, page.title, page.truncated
        self._slotted: dict[Element, Element] = {}
        self._parts: dict[Element, _Part] = {}
        copies = self._copy(page)
        self._root, self._nodes = copies[page.root], len(copies)
        around = (button.element, *button.element.iterancestors()) if button else ()
        self._around_button = {copies[each] for each in around}

    def _copy(self, page: Snapshot) -> dict[Element, Element]:
        copies = dict(zip(page.root.iter(), deepcopy(page.root).iter(), strict=True))
        self._slotted |= {copies[slot]: copies[child] for slot, child in page._slotted.items()}
        return copies

    def _part(self, element: Element) -> "_Part":
        if element not in self._parts:
            self._parts[element] = _Part.of(element)
        return self._parts[element]

    def _join(self, kept: Element, shown: Element, *, depth: int) -> None:
        """Add to a kept element what is new in the one that stands in its place."""
        part, kinds = self._part(kept), _by_kind(shown)
        if (text := _own_text(shown)) not in part.seen and not is_about_paging(text):
            part.seen.add(text)
            loose = shown.makeelement("div", {tree.FLOW: "block"})
            loose.text = text
            self._insert(kept, loose, after=None)
        twins = {
            new: old
            for kind, alike in kinds.items()
            if len(alike) == len(part.kinds.get(kind, ()))
            for new, old in zip(alike, part.kinds[kind], strict=True)
        }
        last = None
        for child in list(shown):
            content, twin, alike = _content(child), twins.get(child), kinds[_kind(child)]
            # In a list without wrappers, a known price after a new name is that item's price.
            goes_on = last is not None and part.is_detail(child, last)
            if child.tag == "head" or (content in part.seen and not goes_on):
                last = None
                continue
            part.seen.add(content)
            is_frame = twin in self._around_button or child.tag in ("body", tree.SHADOW)
            if twin is not None and (is_frame or len(alike) == 1) and _is_pager(twin, child):
                last = None
            elif (
                twin is not None
                and depth < _MAX_DEPTH
                and (is_frame or (len(alike) == 1 and self._holds_only_a_list(twin, child)))
            ):
                self._join(twin, child, depth=depth + 1)
                last = None
            else:
                self._insert(kept, child, after=last)
                last = child

    def _holds_only_a_list(self, kept: Element, shown: Element) -> bool:
        """Return whether all that is new in an element are items like those that it had."""
        for _ in range(_MAX_DEPTH):
            part = self._part(kept)
            fresh = [each for each in shown if _content(each) not in part.seen]
            if _own_text(shown) not in part.seen:
                return False
            alike = [part.kinds.get(_kind(each), []) for each in fresh]
            if all(len(each) > 1 for each in alike):
                # If something known follows the new ones, they may be the fields of one item.
                return not fresh or next(fresh[-1].itersiblings(fresh[-1].tag), None) is None
            if len(fresh) > 1 or not alike[0]:
                return False
            kept, shown = alike[0][0], fresh[0]
        return False

    def _insert(self, parent: Element, child: Element, *, after: Element | None) -> None:
        """Put an element after what was last added, or else after the last of its kind."""
        part = self._part(parent)
        alike = [e for e in part.kinds.get(_kind(child), ()) if e not in self._around_button]
        if after is None and _kind(child) in part.added_kinds:
            after = part.last_added
        elif after is None and alike:
            after = part.end_of_item(alike[-1]) if len(alike) > 1 else alike[-1]
        child.tail = None
        if after is not None:
            after.addnext(child)
        elif (button := next((e for e in parent if e in self._around_button), None)) is not None:
            button.addprevious(child)
        else:
            parent.insert(len(parent) - bool(parent.get(tree.HOST)), child)
        part.added_kinds.add(_kind(child))
        part.last_added = child
        self._nodes += sum(1 for _ in child.iter())


@dataclass(slots=True)
class _Part:
    """What is known of a kept element.

    Attributes:
        kinds: The children that it had at first.
        seen: The content of each child that it has had, and its own texts.
        added_kinds: The kinds of the children that were added.
        last_added: The last of those children.
    """

    kinds: dict[Kind, list[Element]]
    seen: set[str]
    added_kinds: set[Kind] = field(default_factory=set)
    last_added: Element | None = None

    @classmethod
    def of(cls, element: Element) -> "_Part":
        return cls(_by_kind(element), {"", _own_text(element), *map(_content, element)})

    def end_of_item(self, start: Element) -> Element:
        """Return the last element of an item, which in a list without wrappers has several."""
        for following in start.itersiblings():
            if not self.is_detail(following, start):
                break
            start = following
        return start

    def is_detail(self, element: Element, before: Element) -> bool:
        """Return whether a child goes with the one before, as a ``<dd>`` does with its ``<dt>``."""
        is_another = _kind(element) != _kind(before)
        return is_another and element.tag in _DETAILS and _kind(element) in self.kinds


def _is_pager(kept: Element, shown: Element) -> bool:
    """Return whether two versions of an element say nothing but which page this is."""
    texts = [tree.collapse(" ".join(map(str, each.itertext()))) for each in (kept, shown)]
    has_words = any(each.isalpha() for text in texts for each in text)
    has_items = any(next(each.iter("td", "img"), None) is not None for each in (kept, shown))
    return has_words and not has_items and all(map(is_about_paging, texts))


def _kind(element: Element) -> Kind:
    # Rows differ by classes such as "odd", and other elements by those after their first.
    names = [] if element.tag in _ITEMS else element.get("class", "").split()
    return element.tag, names[0] if names else ""


def _by_kind(element: Element) -> dict[Kind, list[Element]]:
    kinds = defaultdict(list)
    for child in element:
        kinds[_kind(child)].append(child)
    return dict(kinds)


def _own_text(element: Element) -> str:
    return tree.collapse(" ".join(filter(None, [element.text, *(e.tail for e in element)])))


def _content(element: Element) -> str:
    """Return what can be seen of an element: its text, and where its links and pictures lead."""
    found: list[str | None] = []
    for each in filter(tree.is_visible, element.iter()):
        found += [each.text, each.get("href"), each.get("src"), *(child.tail for child in each)]
    return tree.collapse(" ".join(filter(None, found)))


def _has_grown(before: Snapshot, after: Snapshot) -> bool:
    old, new = ({n for n in p.walk(p.root) if isinstance(n, str)} for p in (before, after))
    lost = [text for text in old - new if not is_about_paging(text) or text.strip().isdecimal()]
    return len(lost) <= _CHANGING_TEXTS and len(lost) < len(new - old) - len(lost)
