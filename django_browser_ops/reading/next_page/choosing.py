"""Choose the link to a listing's next page, from the surest sign to the least sure."""

from collections.abc import Iterator
from itertools import chain

from django_browser_ops.reading.next_page.labels import Says, page_number
from django_browser_ops.reading.next_page.numbered import pagers
from django_browser_ops.reading.next_page.page_links import Link
from django_browser_ops.reading.next_page.page_urls import Step, place_of
from django_browser_ops.reading.snapshot import Snapshot, tree

_ONWARD = (Step.NEXT, Step.CURSOR)


def next_page(snapshot: Snapshot) -> str | None:
    """Return the absolute URL of a listing's next page, or ``None`` if it has none."""
    page = _Page(snapshot)
    found = chain(page.declared(), page.numbered(), page.labelled(), page.counted())
    return next((link.url for link in found if link.url), None)


class _Page:
    """Each method yields the links that one kind of sign points to, the likeliest first."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.here = place_of(snapshot.url)
        self.heads, self.links = (
            {
                each: Link(snapshot, each, self.here)
                for each in tree.main_document(snapshot.root, tag)
            }
            for tag in ("link", "a")
        )
        self.passed: set[str] = set()
        self.is_numbered = self.here.number is not None

    def declared(self) -> Iterator[Link]:
        """By ``rel=next``."""
        links = [
            link
            for link in chain(self.heads.values(), self.links.values())
            if "next" in link.element.get("rel", "").lower().split()
            and not link.is_disabled
            and (link.step in _ONWARD or not link.is_in_widget)
        ]
        yield from sorted(links, key=lambda link: link.step not in _ONWARD)

    def numbered(self) -> Iterator[Link]:
        """By the number after the one that a pager shows as current."""
        following = []
        for pager in pagers(self.links):
            self.is_numbered = True
            self.passed |= pager.passed
            following += [pager.following] if pager.following else []
        yield from sorted(following, key=lambda link: link.step is not Step.NEXT)

    def labelled(self) -> Iterator[Link]:
        """By words, an arrow or a class name."""
        links = [link for link in self.links.values() if self._reads_as_next(link)]
        yield from sorted(links, key=lambda link: (link.step not in _ONWARD, link.says.value))

    def counted(self) -> Iterator[Link]:
        """By the number after the one in the page's URL, where no pager marks the current one."""
        if self.passed or self.here.is_offset:
            return
        wanted = (self.here.number or 1) + 1
        for link in self.links.values():
            if page_number(link.text) == wanted and self._is_open(link) and link.step is Step.NEXT:
                yield link

    def _is_open(self, link: Link) -> bool:
        return link.stays_on_site and link.url not in self.passed and not link.is_switched_off

    def _reads_as_next(self, link: Link) -> bool:
        if link.says not in (Says.NEXT, Says.MORE, Says.ARROW, Says.DOUBLE_ARROW):
            return False
        if not self._is_open(link) or link.step is Step.OTHER_PAGE:
            return False
        if link.says is Says.DOUBLE_ARROW and self._has_single_arrow_beside(link):
            return False
        if link.step in _ONWARD:
            return True
        # The URL does not bear the label out, so the surroundings must.
        if link.says is Says.MORE or link.is_in_widget:
            return False
        if link.step is Step.AWAY and self.is_numbered:
            return link.is_in_pager and link.says is Says.NEXT
        if link.says is Says.NEXT:
            return next(link.element.iterancestors(*tree.HEADINGS), None) is None
        return link.is_in_pager

    def _has_single_arrow_beside(self, link: Link) -> bool:
        """Return whether a double arrow follows a single one, and so means the last page."""
        before = link.wrappers[-1].getprevious()
        inner = () if before is None else before.iter("a")
        return any(self.links[each].says in (Says.NEXT, Says.ARROW) for each in inner)
