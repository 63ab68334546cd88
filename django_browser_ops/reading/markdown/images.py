"""Finds an image's URL, even while a lazy loader shows a placeholder for it."""

import re
from collections.abc import Iterator
from itertools import islice

from django_browser_ops.reading.links import MAX_URL_CHARS, web_url
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_SOURCES = 10

_LAZY = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src")
_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = re.compile(
    r"(?<![a-z])(?:blank|lazy\w*|loading|pixel|placeholder|spacer|spinner|transparent|1x1)"
    r"[\w-]{0,20}\.(?:gif|png|svg|jpe?g|webp)(?:\?|$)",
    re.IGNORECASE,
)
# A URL may hold commas, so only white space ends it.
_CANDIDATE = re.compile(r"[\s,]*(\S*[^\s,])(?:,+|\s+(?:(\d{1,9}(?:\.\d+)?)[wx])?[^,]*|$)")


def image_url(snapshot: Snapshot, image: Element) -> str | None:
    """Return the absolute URL of the picture that an ``<img>`` shows or will show."""
    urls = (web_url(snapshot, image, source) for source in _sources(image))
    return next(filter(None, urls), None)


def _sources(image: Element) -> Iterator[str | None]:
    """Yield the URLs that an image might have, the likeliest first."""
    # A URL with "{width}" in it is a template, which the loader fills in.
    yield from (url for url in map(image.get, _LAZY) if url and "{width}" not in url)
    source = image.get("src", "")
    if not _PLACEHOLDER.search(source):
        yield source
    holders = [image]
    for picture in islice(image.iterancestors("picture"), 1):
        holders += islice(picture.iter("source"), MAX_SOURCES)
    for holder in holders:
        yield from (_largest(holder.get(name, "")) for name in _SETS)
    for inner in (image, image.getparent()):
        for twin in () if inner is None else (inner.getnext(), inner.getprevious()):
            yield None if twin is None else twin.get(tree.IMAGE)
    yield source


def _largest(srcset: str) -> str | None:
    candidates = _CANDIDATE.findall(tree.collapse(srcset[:MAX_URL_CHARS]).strip(" ,"))
    return max(candidates, key=lambda each: float(each[1] or 1))[0] if candidates else None
