"""Which URLs are the same page."""

import contextlib
import hashlib
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from ada_url import URL, join_url

from django_browser_ops.models.crawl_states import Role
from django_browser_ops.scrubbing.redaction import as_valid_url
from django_browser_ops.values.urls import MAX_URL_LENGTH

TRACKING = re.compile(
    r"utm_\w+|(gcl|dcl|fbcl|mscl?k|ycl|twcl|ttcl|igsh|srslt)id|[gw]braid|gclsrc|gad_\w+|mc_[ce]id"
    r"|_g[al]|_hs(enc|mi)|__hs\w+|hsctatracking|mkt_tok|(pk|mtm)_\w+|li_fat_id|ref_src",
    re.IGNORECASE,
)
# Only the names that frameworks use. A session_id or a sid may name a conference's talk or a story.
SESSION = re.compile(r"(php|j|asp)sess(ion)?_?id\w*|cfid|cftoken|oscsid|zenid", re.IGNORECASE)
SESSION_IN_PATH = re.compile(r";(j|php)?sess(ion)?id=[^/;]*", re.IGNORECASE)
_ROUTE = re.compile(r"#(!?/|!(?!/)).+")
_ENDING = re.compile(r"(/(index|default|readme))?(\.(x?html?|php|aspx?|jsp|md))?/?$", re.IGNORECASE)
_ESCAPE = re.compile(r"%[\da-fA-F]{2}")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)


class PageUrl(NamedTuple):
    """A URL without its anchor and tracking parameters, in the parts that a crawl looks at.

    Attributes:
        href: The URL to ask for.
        origin: The scheme, host and port.
        host: The host, with its port if that is not the default.
        path: The path.
        query: The query with its question mark, or empty.
        route: A fragment that names a page of an app, such as ``#/guide``, or empty.
    """

    href: str
    origin: str
    host: str
    path: str
    query: str
    route: str

    @classmethod
    def of(cls, url: str) -> "PageUrl":
        parsed = URL(as_valid_url(url))
        origin, path = parsed.origin, parsed.pathname
        pairs = filter(None, parsed.search[1:].split("&"))
        kept = "&".join(each for each in pairs if not TRACKING.fullmatch(each.partition("=")[0]))
        query = kept and f"?{kept}"
        host, route = origin.partition("://")[2], route_in(parsed.hash)
        return cls(f"{origin}{path}{query}{route}", origin, host, path, query, route)

    @property
    def folder(self) -> str:
        """The host and the path up to its last slash."""
        return self.host + self.path[: self.path.rfind("/") + 1]

    @property
    def plain_path(self) -> str:
        """The path without a session's id, and with one spelling for each character."""
        return respelled(SESSION_IN_PATH.sub("", self.path))

    @property
    def place(self) -> str:
        """What the usual spellings of one page's URL share, though different pages may too.

        It has no ``www``, ``index.html``, last slash or query.
        """
        route = respelled(self.route.lstrip("#!").partition("?")[0])
        parts = (self.plain_path, route and f"/{route.lstrip('/')}")
        return without_www(self.host) + "#".join(_ENDING.sub("", each) for each in parts)

    @property
    def parameters(self) -> set[str]:
        """The names in its query, and in its route's."""
        pairs = f"{self.query[1:]}&{self.route.partition('?')[2]}".split("&")
        return set(map(_name, filter(None, pairs)))

    @property
    def is_too_long(self) -> bool:
        return len(self.href) > MAX_URL_LENGTH

    @lru_cache(maxsize=10_000)  # noqa: B019  # Most links are met on page after page.
    def key(self, role: str = Role.PAGE) -> str:
        """Return a digest that ignores the scheme, a session's id and the order of parameters."""
        pairs = respelled(self.query[1:]).split("&")
        query = "&".join(sorted((p for p in pairs if not SESSION.fullmatch(_name(p))), key=_name))
        site = self.origin if role == Role.ROBOTS else self.host
        return short_digest(f"{role} {site}{self.plain_path}?{query}{respelled(self.route)}")


def page_urls(found: Iterable[str], *, base: str = "") -> list[PageUrl]:
    """Return each URL once, leaving out what is no web address. One that is too long is cut."""
    urls: dict[PageUrl, None] = {}
    for written in found:
        with contextlib.suppress(ValueError):
            url = PageUrl.of(join_url(base, written) if base else written)
            if url.origin.startswith(("http://", "https://")):
                urls[_cut(url) if url.is_too_long else url] = None
    return list(urls)


def route_in(url: str) -> str:
    """Return a URL's fragment if it is a route, as ``#/guide`` and ``#!guide`` are."""
    fragment = "#" + url.partition("#")[2]
    return fragment if _ROUTE.fullmatch(fragment) else ""


def without_www(host: str) -> str:
    return host.removeprefix("www.")


def short_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def _cut(url: PageUrl) -> PageUrl:
    """Return the start of a URL, for the record. It stays too long, and distinct from others."""
    return PageUrl.of(f"{url.href[:MAX_URL_LENGTH]}...{short_digest(url.href)}")


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def respelled(text: str) -> str:
    """Return a part of a URL with one spelling for each character: ``%d0`` is ``%D0``."""

    def respell(escape: re.Match[str]) -> str:
        character = unquote(escape[0])
        return character if _UNRESERVED.fullmatch(character) else escape[0].upper()

    return _ESCAPE.sub(respell, text) if "%" in text else text
