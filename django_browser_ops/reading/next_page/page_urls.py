"""What two URLs say about their places in a listing."""

import re
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

_PAGE = r"paged?|pagina|pagenum(?:ber)?|pageno|pageindex|seite|strona|sayfa|sida|pg|p"
_PAGE_PARAMETER = re.compile(rf"(?!.*per)(.*[_.\[-]|current|cur)?({_PAGE}|pn|pagen_\d|page_n\w*)]?")
_OFFSET_PARAMETER = re.compile(r"(.*[_.\[-]|limit)?(start(at|index)?|offset|skip)]?")
_CURSOR_PARAMETER = re.compile(r".*(after|before|cursor|next|continu|token|max).*")
_PAGE_IN_PATH = re.compile(rf"[/_-](?:{_PAGE})[/_:=-]?(\d{{1,6}})(?=$|[/.])")
_ENDING = re.compile(r"(/index)?\.(html?|php|aspx?)$|/$")
_NUMBER = re.compile(r"[/_-]?\d+")


class Step(Enum):
    """Where a link leads from the page that it is on."""

    NEXT = auto()  # To the following page number, or a higher offset.
    OTHER_PAGE = auto()  # To this page, an earlier one, or one further on.
    CURSOR = auto()  # To the same path, with a token that says where to go on.
    SIMILAR = auto()  # To a path that differs in nothing but numbers.
    AWAY = auto()


class Place(NamedTuple):
    """A URL's path without its page number, and the page number or offset if it has one."""

    listing: str
    number: int | None
    is_offset: bool
    query: dict[str, str]


def place_of(url: str) -> Place:
    parts = urlsplit(url)
    path, query = parts.path.lower(), dict(parse_qsl(parts.query.lower()))
    listing = _ENDING.sub("", _PAGE_IN_PATH.sub("", path))
    if found := _PAGE_IN_PATH.search(path):
        return Place(listing, int(found[1]), False, query)
    for pattern in (_PAGE_PARAMETER, _OFFSET_PARAMETER):
        for name, value in query.items():
            if value.isdecimal() and len(value) < 10 and len(name) < 50 and pattern.fullmatch(name):
                rest = {key: each for key, each in query.items() if key != name}
                return Place(listing, int(value), pattern is _OFFSET_PARAMETER, rest)
    return Place(listing, None, False, query)


def step_between(here: Place, there: Place) -> Step:
    if here.listing != there.listing:
        is_similar = _NUMBER.sub("", here.listing) == _NUMBER.sub("", there.listing)
        return Step.SIMILAR if is_similar else Step.AWAY
    changed = [name for name, value in there.query.items() if here.query.get(name) != value]
    if there.number is None and any(_CURSOR_PARAMETER.fullmatch(name) for name in changed):
        return Step.CURSOR
    if there.number is None:
        return Step.SIMILAR if changed else Step.OTHER_PAGE
    if there.is_offset:
        is_next = there.number > (here.number or 0)
    else:
        # A first page seldom has a number, and some sites count from zero.
        is_next = there.number in ((1, 2) if here.number is None else (here.number + 1,))
    return Step.NEXT if is_next else Step.OTHER_PAGE
