"""Works out a page's ``Likeness``. This needs the readers, which a web process does not load."""

import json
import re
from collections import Counter
from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

from django_browser_ops.crawling.likeness import Likeness
from django_browser_ops.crawling.page_links import permalinks
from django_browser_ops.crawling.page_urls import PageUrl, page_urls, short_digest
from django_browser_ops.crawling.text_digests import FIRST_HEADING
from django_browser_ops.reading.metadata import meta_tags
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode

FEW_CHARACTERS = 200
"""A text as short as "Sold out" may be on different pages, so their URLs must be related too."""

_TARGET = re.compile(r"\]\((https?://(?:[^\s()]++|\([^\s()]*+\))++)\)")
_PICTURE = re.compile(r"!\[(?:\\.|[^\[\]\\])*+\]\(https?://[^/]*+(\S*+)")
_LEADS_DEEPER = re.compile(r"(?:\./)?[^/#:.][^/#:]*/")
_VISITOR = re.compile(r"s|sid|\w*sess\w*", re.IGNORECASE)
_MEDIA = ("img", "video", "audio", "source", "embed", "object", "iframe", "frame")
_LEAVE_THE_TEXT_WHOLE = (
    WarningCode.RESOURCE_REFUSED,
    WarningCode.WRITE_BLOCKED,
    WarningCode.FIELD_MISSING,
    WarningCode.VALUE_MISSING,
    WarningCode.GUESSED,
    WarningCode.NO_EFFECT,
)


def likeness_of(
    page: Snapshot, url: PageUrl, data: Any, operation: LeasedOperation
) -> Likeness | None:
    """Return a page's likeness, or ``None`` if it may differ from others in an unread part."""
    request = operation.request
    has_doubts = any(each.code not in _LEAVE_THE_TEXT_WHOLE for each in operation.warnings)
    if has_doubts or page.truncated or "download" in request.capture:
        return None
    stated = [value for name, value in meta_tags.statements(page) if name == "canonical_url"]
    canonical = next(iter(page_urls(stated, base=url.href)), None)
    place, text = (canonical or url).place, page.text(page.root)
    hrefs = (each.get("href", "") for each in page.root.iter("a", "area"))
    paths = [href.partition("?")[0].partition(";")[0] for href in hrefs]
    media = [each.get("src") or each.get("data") for each in page.root.iter(*_MEDIA)]
    # Relative links are what multiplies the paths of an app that answers them all.
    is_telling = len(text) >= FEW_CHARACTERS or any(map(_LEADS_DEEPER.match, paths))
    whole = _digest(page.title, text, paths, media, is_telling or place)
    markdown = data.get("markdown", "") if request.kind == "inspect" and data else ""
    # Main content leaves out a heading that repeats the title, which an app may change at will.
    if headings := [page.text(each) for each in page.root.iter("h1")]:
        markdown = FIRST_HEADING.sub("", markdown, count=1)
    read = _TARGET.sub("]", markdown)
    # A part of a page, or the data from it, may well be that of another page.
    is_the_page = read and not request.is_narrowed
    rest = (is_telling or place) if is_the_page else whole
    targets = dict.fromkeys(_TARGET.findall(markdown))
    links = [link for each in targets for link in _parsed(each) if link[0] != url.place]
    is_an_anchor = url.parameters == {"id"} and any(permalinks(page))
    queries = ("", "") if is_an_anchor else (url.query, url.route.partition("?")[2])
    return Likeness(
        fingerprint=_digest(data if request.kind == "extract" else [headings, read], rest),
        whole=whole,
        shown=_digest([place for place, _ in links], _PICTURE.findall(markdown)),
        link_queries=_digest(_telling_parameters(links, url)),
        title=_digest(page.title),
        address=_digest(url.place, *queries),
        canonical_place=_digest(place),
        canonical_key=canonical.key() if canonical else "",
    )


_Link = tuple[str, list[tuple[str, str]]]


@lru_cache(maxsize=10_000)  # Most links are met on page after page.
def _parsed(target: str) -> list[_Link]:
    """Return a link's place and parameters, if it is a valid URL."""
    return [
        (url.place, parse_qsl(f"{url.query[1:]}&{url.route.partition('?')[2]}", True))
        for url in page_urls([target])
    ]


def _telling_parameters(links: list[_Link], url: PageUrl) -> list[tuple[str, str]]:
    """Return the links' parameters, without a visitor's id or the way back to the page itself."""
    places = {place for place, _ in links}
    named = {(place, name) for place, pairs in links for name, _ in pairs}
    counts = Counter(name for _, name in named)
    carried_along = {name for name, count in counts.items() if count > max(len(places) / 2, 1)}
    return [
        (name, value)
        for _, pairs in links
        for name, value in pairs
        if not (_VISITOR.fullmatch(name) or name in carried_along)
        and not value.partition("?")[0].endswith(url.path)
    ]


def _digest(*values: Any) -> str:
    return short_digest(json.dumps(values, sort_keys=True))
