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

_TRACKING = re.compile(
    r"utm_\w+|(gcl|dcl|fbcl|mscl?k|ycl|twcl|ttcl|igsh|srslt)id|[gw]braid|gclsrc|gad_\w+|mc_[ce]id"
    r"|_g[al]|_hs(enc|mi)|__hs\w+|hsctatracking|mkt_tok|(pk|mtm)_\w+|li_fat_id|ref_src",
    re.IGNORECASE,
)
_SESSION = re.compile(r"(php|j|asp)?sess(ion)?_?id\w*|cfid|cftoken|oscsid|zenid", re.IGNORECASE)
# These also name a story or a conference's session, unless the value is a long token.
_TOKEN = re.compile(r"(s|sid|sess|session)=[\da-f-]{16,}", re.IGNORECASE)
_SESSION_IN_PATH = re.compile(r";(j|php)?sess(ion)?id=[^/;]*", re.IGNORECASE)
_ESCAPE = re.compile(r"%[\da-fA-F]{2}")
_UNRESERVED = re.compile(r"[\w.~-]", re.ASCII)


class PageUrl(NamedTuple):
    """A URL without its fragment and tracking parameters, in the parts that a crawl looks at.

    Attributes:
        href: The URL to ask for.
        origin: The scheme, host and port.
        host: The host, with its port if that is not the default.
        path: The path.
        query: The query with its question mark, or empty.
    """

    href: str
    origin: str
    host: str
    path: str
    query: str

    @classmethod
    def of(cls, url: str) -> "PageUrl":
        parsed = URL(as_valid_url(url))
        origin, path = parsed.origin, parsed.pathname
        pairs = filter(None, parsed.search[1:].split("&"))
        kept = "&".join(each for each in pairs if not _TRACKING.fullmatch(each.partition("=")[0]))
        query = kept and f"?{kept}"
        return cls(f"{origin}{path}{query}", origin, origin.partition("://")[2], path, query)

    @property
    def folder(self) -> str:
        """The host and the path up to its last slash."""
        return self.host + self.path[: self.path.rfind("/") + 1]

    @property
    def plain_path(self) -> str:
        """The path without a session's id, and with one spelling for each character."""
        return _respelled(_SESSION_IN_PATH.sub("", self.path))

    @lru_cache(maxsize=10_000)  # noqa: B019  # Most links are met on page after page.
    def key(self, role: str = Role.PAGE) -> str:
        """Return a digest that ignores the scheme, a session's id and the order of parameters."""
        pairs = _respelled(self.query[1:]).split("&")
        pairs = [p for p in pairs if not (_SESSION.fullmatch(_name(p)) or _TOKEN.fullmatch(p))]
        place = self.origin if role == Role.ROBOTS else self.host
        return short_digest(f"{role} {place}{self.plain_path}?{'&'.join(sorted(pairs, key=_name))}")


def page_urls(found: Iterable[str], *, base: str = "") -> list[PageUrl]:
    """Return each URL once, leaving out what is no web address."""
    urls: dict[PageUrl, None] = {}
    for written in found:
        with contextlib.suppress(ValueError):
            url = PageUrl.of(join_url(base, written) if base else written)
            if url.origin.startswith(("http://", "https://")) and len(url.href) <= MAX_URL_LENGTH:
                urls[url] = None
    return list(urls)


def short_digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=16).hexdigest()


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _respelled(text: str) -> str:
    def respell(escape: re.Match[str]) -> str:
        character = unquote(escape[0])
        return character if _UNRESERVED.fullmatch(character) else escape[0].upper()

    return _ESCAPE.sub(respell, text) if "%" in text else text
