"""A page's links, with what their markup says about paging."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from django_browser_ops.reading.links import MAX_URL_CHARS, web_url_of_any_length
from django_browser_ops.reading.next_page.labels import Says, says
from django_browser_ops.reading.next_page.page_urls import Place, Step, place_of, step_between
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

_MAX_PARTS = 20
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PAGER = re.compile(r"pagin\w*|pager|paging|pages|pagenav\w*|pagelinks?")
_CAROUSELS = {"carousel", "slider", "slideshow", "swiper", "slick", "owl", "splide", "lightbox"}
_CALENDARS = {"calendar", "datepicker"}


class Link:
    """An ``<a>`` or ``<link>``. A page has many, so each fact is worked out when it is needed."""

    def __init__(self, snapshot: Snapshot, element: Element, here: Place) -> None:
        self.element = element
        self._snapshot = snapshot
        self._here = here

    @cached_property
    def url(self) -> str | None:
        """Where it leads, without the fragment, or ``None`` if that is no other page."""
        href = self.element.get("href", "").strip().partition("#")[0]
        url = web_url_of_any_length(self._snapshot, self.element, href)
        return None if url == self._snapshot.url.partition("#")[0] else url

    @property
    def stays_on_site(self) -> bool:
        return self.url is not None and _host(self.url) == _host(self._snapshot.url)

    @cached_property
    def place(self) -> Place:
        return place_of(self.url[:MAX_URL_CHARS]) if self.url else self._here

    @cached_property
    def step(self) -> Step:
        return step_between(self._here, self.place)

    @cached_property
    def text(self) -> str:
        """Its text, with what only a screen reader is told."""
        return tree.collapse(" ".join(islice(_texts(self.element), _MAX_PARTS)))

    @cached_property
    def says(self) -> Says:
        """What its text says, or else its attributes, or else its arrow or class names."""
        shown = says(self.text)
        if shown in (Says.NEXT, Says.MORE, Says.OTHER_PAGE) or (
            shown is Says.OTHER_WORDS and not self._has_icon_font
        ):
            return shown
        parts = list(islice(self.element.iter(), _MAX_PARTS))
        labels = (part.get(name) for part in parts for name in ("aria-label", "title", "alt"))
        for label in filter(None, labels):
            if (told := says(label)) is not Says.NOTHING:
                return told
        names = names_of([*parts, *self.wrappers])
        if names & {"last", "first", "prev", "previous"}:
            return Says.OTHER_PAGE
        if "next" in names:
            return Says.ARROW
        if shown in (Says.NOTHING, Says.OTHER_WORDS) and names & {"right", "forward"}:
            return Says.DOUBLE_ARROW
        return shown

    @cached_property
    def wrappers(self) -> list[Element]:
        """The link and the elements that hold nothing else, such as its ``<li>``."""
        found = [self.element]
        for outer in islice(self.element.iterancestors(), 2):
            if outer[0] is not outer[-1]:
                break
            found.append(outer)
        return found

    @property
    def is_disabled(self) -> bool:
        return any(
            each.get("disabled") not in (None, "false")
            or each.get("aria-disabled") == "true"
            or "pointer-events-none" in each.get("class", "").split()
            for each in self.wrappers
        ) or not names_of(self.wrappers).isdisjoint({"disabled", "unavailable"})

    @property
    def is_switched_off(self) -> bool:
        """Whether it is disabled, or hidden in a pager that is shown.

        A pager that is hidden whole still counts: scripts that load on scrolling hide theirs.
        """
        pager = self.wrappers[-1].getparent()
        return (
            self.is_disabled
            or "inactive" in names_of(self.wrappers)
            or (not tree.is_visible(self.element) and pager is not None and tree.is_visible(pager))
        )

    @property
    def is_in_pager(self) -> bool:
        return any(map(_PAGER.fullmatch, self._names_around))

    @property
    def is_in_widget(self) -> bool:
        """Whether it belongs to a carousel or a calendar, which have arrows and numbers too."""
        return not self._names_around.isdisjoint(_CAROUSELS | _CALENDARS)

    @cached_property
    def _names_around(self) -> set[str]:
        around = [self.element, *islice(self.element.iterancestors(), 4)]
        return names_of(each for each in around if each.tag not in ("body", "html"))

    @property
    def _has_icon_font(self) -> bool:
        """Whether its text is the name of an icon, such as ``chevron_right``."""
        return re.fullmatch(r"[a-z]+(_[a-z]+)+", self.text) is not None


def names_of(elements: Iterable[Element]) -> set[str]:
    """Return the words in the names that a page's author gave to elements."""
    attributes = ("class", "id", "aria-label", "aria-roledescription", "data-testid")
    names = " ".join(each.get(name, "")[:300] for each in elements for name in attributes).split()
    # A class with a colon applies only in some state, as "disabled:opacity-50" does.
    return {word.lower() for name in names if ":" not in name for word in _NAME_WORD.findall(name)}


def _texts(element: Element) -> Iterator[str]:
    return (str(text) for text in element.itertext())


def _host(url: str) -> str:
    return url.partition("://")[2].partition("/")[0].removeprefix("www.")
