"""Pagers that list page numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from lxml import etree

from django_browser_ops.reading.next_page.labels import page_number
from django_browser_ops.reading.next_page.page_links import Link, names_of
from django_browser_ops.reading.next_page.page_urls import Step
from django_browser_ops.reading.snapshot import Element

MAX_PAGER_NODES = 2_000
MAX_NODES_IN_ALL = 50_000
_MAX_DEPTH = 4
_NOT_LABELS = ("select", "script", "style", "svg")


class _Number(NamedTuple):
    value: int
    link: Link | None
    is_marked: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Pager:
    """A row of page numbers in which the current one is known.

    Attributes:
        following: The link to the number after the current one, unless the row ends there.
        passed: The URLs of the current page and of those before it.
    """

    following: Link | None
    passed: frozenset[str]


def pagers(links: Mapping[Element, Link]) -> Iterator[Pager]:
    """Yield the page's numbered pagers."""
    rows: dict[Element, list[_Number]] = {}
    room = MAX_NODES_IN_ALL
    for link in links.values():
        if page_number(link.text) is None or not link.stays_on_site or not _may_page(link):
            continue
        for outer in islice(link.element.iterancestors(), _MAX_DEPTH):
            if outer not in rows:
                nodes = list(islice(_nodes(outer, links), MAX_PAGER_NODES))
                if (room := room - len(nodes)) < 0:
                    return
                rows[outer] = list(_numbers(nodes, outer))
                if pager := _pager(rows[outer]):
                    yield pager
                    break
            elif _has_current(rows[outer]):
                break


def _may_page(link: Link) -> bool:
    if link.step in (Step.NEXT, Step.OTHER_PAGE) and link.place.number is not None:
        return True
    return (link.is_in_pager or link.step is not Step.AWAY) and not link.is_in_widget


def _has_current(row: list[_Number]) -> bool:
    return len(row) > 1 and any(each.is_marked or each.link is None for each in row)


def _pager(row: list[_Number]) -> Pager | None:
    links = [each.link for each in row if each.link]
    # Shoe sizes and days also come in rows, but seldom from 1.
    if not any(each.value == 1 for each in row) and not any(
        link.is_in_pager or link.place.number is not None for link in links
    ):
        return None
    is_marked = any(each.is_marked for each in row)

    def is_current(number: _Number) -> bool:
        return number.is_marked if is_marked else number.link is None

    neighbours = [pair for pair in pairwise(row) if pair[0].value + 1 == pair[1].value]
    for current, after in neighbours:
        if is_current(current) and after.link:
            return Pager(following=after.link, passed=_urls_up_to(current, row))
    for before, current in neighbours:
        if is_current(current) and before.link:
            return Pager(following=None, passed=_urls_up_to(current, row))
    return None


def _urls_up_to(current: _Number, row: list[_Number]) -> frozenset[str]:
    links = [each.link for each in row if each.link and each.value <= current.value]
    return frozenset(link.url for link in links if link.url)


def _nodes(
    outer: Element, links: Mapping[Element, Link]
) -> Iterator[tuple[str, Element, Link | None]]:
    """Yield each text in an element, with the element that holds it. A link is one text."""
    walk = etree.iterwalk(outer, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            if element is not outer and (parent := element.getparent()) is not None:
                yield element.tail or "", parent, None
        elif link := links.get(element):
            walk.skip_subtree()
            yield link.text, element, link
        elif element.tag in _NOT_LABELS:
            walk.skip_subtree()
        else:
            yield element.text or "", element, None


def _numbers(nodes: list[tuple[str, Element, Link | None]], outer: Element) -> Iterator[_Number]:
    for text, element, link in nodes:
        if (value := page_number(text.strip())) is not None:
            leads_on = link is not None and link.url is not None and not link.is_disabled
            yield _Number(value, link if leads_on else None, is_marked_current(element, outer))


def is_marked_current(element: Element, outer: Element) -> bool:
    """Return whether the markup calls an element of a pager the current page."""
    around = [element, *islice(element.iterancestors(), 2)]
    own = around[: around.index(outer)] if outer in around else around
    if any(each.get("aria-current", "false") not in ("false", "") for each in own):
        return True
    return not names_of(own).isdisjoint({"active", "current", "selected"})
