"""Find a listing's Next or "Load more" that is no link, and that only a script understands."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from lxml import etree

from django_browser_ops.reading.next_page.labels import MAX_LABEL_CHARS, Says, page_number, says
from django_browser_ops.reading.next_page.numbered import is_marked_current
from django_browser_ops.reading.next_page.page_links import Link, names_of
from django_browser_ops.reading.next_page.page_urls import place_of
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

_MAX_PARTS = 20
_LOADS_MORE = re.compile(
    r"\W*(?:load|show|view|see) (?:\d+ )?(?:more|older|next)\b"
    r"(?! (?:info|detail|filt|option|about))(?:\W+\w+){0,4}\W*",
    re.I,
)
_POSITION = re.compile(r"(\d[\d,.]*)\s*(?:of|/|von|de|sur|di|van|av|af|z|из)\s*(\d[\d,.]*\d|\d)")
# An anchor such as "#next-steps" leads to a part of the page.
_LEADS_NOWHERE = re.compile(r"\s*$|javascript:|#(?:$|[!/\d]|page|(?:next|more)$)", re.I)
_MARKS = [
    etree.XPath(f"descendant::*/@{mark}")
    for mark in (tree.POINTER, "onclick", "role[. = 'button' or . = 'link']")
]
_ASIDE = ("nav", "aside", "header")


class Button(NamedTuple):
    """The control that shows a listing's next items.

    Attributes:
        element: What to click.
        adds: Whether it says that it adds to the items shown, and does not replace them.
    """

    element: Element
    adds: bool


def next_button(page: Snapshot, *, is_a_listing: bool) -> Button | None:
    """Return the control that shows further items, or ``None`` if the page has none or is the last.

    Args:
        page: The page.
        is_a_listing: Whether the caller has said that it is one. If not, its markup must.
    """
    here = place_of(page.url)
    controls = [Link(page, each, here) for each in _controls(page)]
    controls = [each for each in controls if each.url is None and not each.is_in_widget]
    turning = [each for each in controls if _turns(each, is_a_listing=is_a_listing)]
    adding = [each for each in controls if _adds(each)]
    if len(adding) > 2 or not is_a_listing:
        # Each item may have a "Show more" of its own.
        adding = [each for each in adding if _follows_a_list(each, is_a_listing=is_a_listing)]
    # The last one, since a pager above a list is repeated below it.
    for found, adds in ((turning, False), (adding, True)):
        if usable := [each for each in found if not each.is_disabled and not _is_at_end(each)]:
            return Button(max(reversed(usable), key=lambda e: e.says is Says.NEXT).element, adds)
    following = None if turning else next(_following_numbers(controls), None)
    return None if following is None else Button(following, adds=False)


def _controls(page: Snapshot) -> Iterator[Element]:
    marked: list[Any] = [query(page.root) for query in _MARKS]
    others = (value.getparent() for found in marked for value in found)
    for element in dict.fromkeys(chain(page.root.iter("a", "button", "input"), others)):
        if element.tag == "input" and element.get("type") not in ("button", "submit"):
            continue
        if _LEADS_NOWHERE.match(element.get("href", "")) and tree.is_visible(element):
            is_small = next(islice(element.iter(), _MAX_PARTS, None), None) is None
            if is_small and not _opens_something(element):
                yield element


def _opens_something(element: Element) -> bool:
    """Return whether a control is, or is in, a link, a menu, a panel, a dialog or a frame."""
    if any(element.get(name) is not None for name in ("aria-expanded", "aria-haspopup")):
        return True
    if any(each.get("href") for each in element.iterdescendants("a")):
        return True
    return any(
        each.tag in ("a", "button", "dialog", "summary", *tree.FRAMES)
        or tree.role_of(each) == "dialog"
        for each in element.iterancestors()
    )


def _label(control: Link) -> str:
    return (control.text or control.element.get("value", ""))[: MAX_LABEL_CHARS + 1]


def _says(control: Link) -> Says:
    return says(_label(control)) if control.element.tag == "input" else control.says


def _turns(control: Link, *, is_a_listing: bool) -> bool:
    if _says(control) not in (Says.NEXT, Says.ARROW):
        return False
    if control.is_in_pager:
        return True
    # The Next of a form with fields is a step of that form.
    form = next(control.element.iterancestors("form"), None)
    has_fields = form is not None and any(
        tree.is_visible(each) and each.get("required") is not None
        for each in form.iter(*tree.FIELDS)
    )
    return is_a_listing and _says(control) is Says.NEXT and not has_fields


def _adds(control: Link) -> bool:
    label = _label(control)
    if not _LOADS_MORE.fullmatch(label):
        is_bare = label.isascii() and len(label.split()) < 2  # A lone "More" is mostly a menu.
        is_named = "load" in names_of([control.element]) or control.is_in_pager
        if _says(control) is not Says.MORE or (is_bare and not is_named):
            return False
    return control.is_in_pager or next(control.element.iterancestors(*_ASIDE), None) is None


def _follows_a_list(control: Link, *, is_a_listing: bool) -> bool:
    """Return whether like items come just before a control. For a site, they must have links."""
    outer = control.wrappers[-1]
    before = list(islice(outer.itersiblings(preceding=True), 2))
    holders = (each for element in before for each in islice(element.iter(), _MAX_PARTS))
    for items in (before, *(list(islice(each.iterchildren(reversed=True), 2)) for each in holders)):
        is_alike = len(items) == 2 and len({(e.tag, e.get("class")) for e in items}) == 1
        have_links = all(next(each.iter("a"), None) is not None for each in items)
        if is_alike and items[0].tag not in ("p", "br", "span") and (is_a_listing or have_links):
            return True
    return False


def _is_at_end(control: Link) -> bool:
    """Return whether the words beside a control say "3 of 3" or "21-30 of 30"."""
    for outer in islice(control.wrappers[-1].iterancestors(), 2):
        text = tree.collapse(" ".join(map(str, islice(outer.itertext(), 100))))
        if len(text) < 150 and (positions := _POSITION.findall(text)):
            return all(shown == total for shown, total in positions)
    return False


def _following_numbers(controls: list[Link]) -> Iterator[Element]:
    """Yield the controls of a pager whose number is one more than the one marked as current."""
    for control in controls:
        if (number := page_number(control.text)) is None or not control.is_in_pager:
            continue
        item = control.wrappers[-1]
        before, pager = item.getprevious(), item.getparent()
        if before is None or pager is None or control.is_disabled:
            continue
        if page_number(tree.text_of(islice(before.itertext(), _MAX_PARTS))) == number - 1:
            parts = list(islice(before.iter(), _MAX_PARTS))
            if any(is_marked_current(e, pager) or e.get("disabled") is not None for e in parts):
                yield control.element
