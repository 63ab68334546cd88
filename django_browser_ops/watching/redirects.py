"""Telling a redirect to a page's own new address from one to another page."""

import re
from urllib.parse import parse_qsl, unquote

from django.utils.text import slugify

from django_browser_ops.crawling.page_urls import PageUrl

_LANGUAGE = re.compile(r"[a-z]{2}([-_][a-z]{2})?", re.IGNORECASE)
_ID = re.compile(r"\d{4,}")
_ID_PARAMETER = re.compile(
    r"id|sku|(product|item|article|page|post)s?_?id|id_product", re.IGNORECASE
)


def is_same_page(asked: str, final: str) -> bool:
    """Return whether a URL still has the last name, or the id, of the one that was asked for."""
    old, new = _names(asked), _names(final)
    if old == new:
        return _ids(asked) <= _ids(final)
    if not old or old[-1] in new:
        return True
    return not set(_ID.findall(old[-1])).isdisjoint(_ID.findall("/".join(new)))


def is_named_for(title: str, url: str) -> bool:
    """Return whether a title has most of the words of a URL's last name."""
    words = _words(unquote("".join(_names(url)[-1:])))
    return len(words & _words(title)) * 2 > len(words)


def leads_up(asked: str, final: str) -> bool:
    """Return whether a URL is the home page, or a folder above the one that was asked for."""
    old, new = _names(asked), _names(final)
    hosts = {PageUrl.of(each).place.partition("/")[0].partition("#")[0] for each in (asked, final)}
    return len(hosts) == 1 and new in (old[: len(new)], ["home"])


def _ids(url: str) -> set[str]:
    pairs = parse_qsl(PageUrl.of(url).query[1:])
    return {value for name, value in pairs if _ID_PARAMETER.fullmatch(name)}


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", slugify(text) or text.casefold()))


def _names(url: str) -> list[str]:
    """Return the parts of a URL's path and route, without a first one that names a language."""
    names = list(filter(None, re.split("[/#]", PageUrl.of(url).place.casefold())))[1:]
    return names[1:] if names and _LANGUAGE.fullmatch(names[0]) else names
