"""One operation's cookies, by RFC 6265 and Chromium's additions to it.

They are held in Playwright's format, as in ``storage_state``, so that none loses an attribute on
its way between the fetcher and a browser. ``http.cookiejar`` follows older rules, and drops some.
"""

import contextlib
import re
import time
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from ada_url import URL, HostType

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.sites import is_public_suffix, site_of

MAX_COOKIES = 180
MAX_COOKIE_LENGTH = 4_096
"""Of a name and its value."""
LONGEST_LIFE = 400 * 24 * 3600

_SESSION = -1
_LONG_AGO = 1
_BLANK = " \t"
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]")
_LOOPBACK = re.compile(r"(.+\.)?localhost|127(\.\d+){3}|\[::1\]")
_MAX_AGE = re.compile(r"[-+]?[0-9]+")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DATE_DELIMITERS = re.compile(r"[\t\x20-\x2f\x3b-\x40\x5b-\x60\x7b-\x7e]+")
_DATE_PARTS = {
    "time": re.compile(r"(\d\d?):(\d\d?):(\d\d?)(?!\d)", re.ASCII),
    "day": re.compile(r"\d\d?(?!\d)", re.ASCII),
    "month": re.compile("|".join(_MONTHS), re.ASCII | re.IGNORECASE),
    "year": re.compile(r"\d{2,4}(?!\d)", re.ASCII),
}

Cookie = dict[str, Any]


class Cookies:
    """A cookie jar with a browser's rules and limits."""

    def __init__(self, stored: Iterable[Mapping[str, Any]]) -> None:
        self._jar = {_key(cookie): cookie for cookie in map(_completed, stored)}
        self._limit = len(self._jar) + MAX_COOKIES

    def header_for(self, url: URL) -> bytes:
        sent = [each for each in self._jar.values() if _is_live(each) and _goes_to(each, url)]
        sent.sort(key=lambda each: -len(each["path"]))
        pairs = (f"{c['name']}={c['value']}" if c["name"] else c["value"] for c in sent)
        return "; ".join(pairs).encode(errors="surrogateescape")

    def receive(self, url: URL, headers: Iterable[tuple[str, str]]) -> None:
        """Keep the cookies that a response sets. Its headers were decoded as Latin-1."""
        for name, value in headers:
            is_set = name == "set-cookie" and (cookie := _parse(value, url))
            if is_set and cookie and (_key(cookie) in self._jar or len(self._jar) < self._limit):
                self._jar[_key(cookie)] = cookie

    def export(self, *, with_expired: bool = False) -> tuple[Cookie, ...]:
        """Return the cookies. An expired one makes a browser delete its own copy."""
        return tuple(
            each | {"name": _as_text(each["name"]), "value": _as_text(each["value"])}
            for each in self._jar.values()
            if with_expired or _is_live(each)
        )


def parse_date(text: str) -> float | None:
    """Return the time that an ``Expires`` attribute names, by section 5.1.1 of RFC 6265."""
    found: dict[str, re.Match[str]] = {}
    for token in _DATE_DELIMITERS.split(text):
        for part, pattern in _DATE_PARTS.items():
            if part not in found and (match := pattern.match(token)):
                found[part] = match
                break
    with contextlib.suppress(KeyError, ValueError):
        year, month = int(found["year"][0]), _MONTHS.index(found["month"][0].lower()) + 1
        year += 2000 if year < 70 else 1900 if year < 100 else 0
        hour, minute, second = map(int, found["time"].groups())
        moment = datetime(year, month, int(found["day"][0]), hour, minute, second, tzinfo=UTC)
        return moment.timestamp()
    return None


def _parse(header: str, url: URL) -> Cookie | None:
    pair, *parts = header.encode("latin-1").decode(errors="surrogateescape").split(";")
    name, _, value = pair.partition("=") if "=" in pair else ("", "", pair)
    name, value = name.strip(_BLANK), value.strip(_BLANK)
    if _CONTROL.search(header) or not 0 < len(name + value) <= MAX_COOKIE_LENGTH:
        return None
    split = (part.partition("=") for part in parts)
    stated = {key.strip(_BLANK).lower(): _as_text(text.strip(_BLANK)) for key, _, text in split}
    path = stated.get("path", "")
    cookie: Cookie = {
        "name": name,
        "value": value,
        "domain": _domain(stated.get("domain", ""), url),
        "path": path if path.startswith("/") else url.pathname.rpartition("/")[0] or "/",
        "expires": _expiry(stated),
        "secure": "secure" in stated,
        "httpOnly": "httponly" in stated,
    }
    if (same_site := stated.get("samesite", "").title()) in ("Strict", "Lax", "None"):
        cookie["sameSite"] = same_site
    if "partitioned" in stated:
        cookie["partitionKey"] = f"{url.protocol}//{site_of(url.href)}"
        cookie["_crHasCrossSiteAncestor"] = False
    return cookie if _may_be_set(cookie, url) else None


def _may_be_set(cookie: Cookie, url: URL) -> bool:
    name = cookie["name"].lower()
    is_for_the_host = cookie["domain"] == url.hostname and cookie["path"] == "/"
    if not cookie["domain"] or (name.startswith("__host-") and not is_for_the_host):
        return False
    if cookie["secure"]:
        return _is_secure(url)
    is_cross_site = cookie.get("sameSite") == "None" or "partitionKey" in cookie
    return not is_cross_site and not name.startswith(("__secure-", "__host-"))


def _domain(stated: str, url: URL) -> str:
    """Return a new cookie's domain, or nothing if the URL may not set it.

    A leading dot means that subdomains get the cookie too.
    """
    host, domain = url.hostname, stated.lower().removeprefix(".")
    if not domain:
        return host
    if url.host_type != HostType.DEFAULT or "." not in domain or is_public_suffix(domain):
        return host if domain == host else ""
    return f".{domain}" if f".{host}".endswith(f".{domain}") else ""


def _expiry(stated: Mapping[str, str]) -> float:
    now = time.time()
    if _MAX_AGE.fullmatch(seconds := stated.get("max-age", "")):
        end = now + float(seconds)
    elif (date := parse_date(stated.get("expires", ""))) is not None:
        end = date
    else:
        return _SESSION
    return min(end, now + LONGEST_LIFE) if end > now else _LONG_AGO


def _completed(stored: Mapping[str, Any]) -> Cookie:
    """Return a cookie of ``storage_state`` with a domain and a path in place of any ``url``."""
    cookie = {"name": "", "value": "", "domain": "", "path": "/", "expires": _SESSION}
    if href := stored.get("url"):
        try:
            url = URL(href)
        except ValueError:
            raise InvalidInput("context: a cookie of storage_state has an invalid url.") from None
        path = url.pathname.rpartition("/")[0] + "/"
        cookie |= {"domain": url.hostname, "path": path, "secure": url.protocol == "https:"}
    given = {name: value for name, value in stored.items() if name != "url" and value is not None}
    return {"secure": False, "httpOnly": False} | cookie | given


def _key(cookie: Cookie) -> tuple[str, ...]:
    return cookie["name"], cookie["domain"], cookie["path"], cookie.get("partitionKey", "")


def _is_live(cookie: Cookie) -> bool:
    return not 0 <= cookie["expires"] <= time.time()


def _is_secure(url: URL) -> bool:
    return url.protocol == "https:" or _LOOPBACK.fullmatch(url.hostname) is not None


def _goes_to(cookie: Cookie, url: URL) -> bool:
    host, domain, path = url.hostname, cookie["domain"].lower(), cookie["path"]
    partition = cookie.get("partitionKey")
    return bool(
        (f".{host}".endswith(domain) if domain.startswith(".") else host == domain)
        and (url.pathname == path or url.pathname.startswith(path.removesuffix("/") + "/"))
        and (not cookie["secure"] or _is_secure(url))
        and (not partition or partition == f"{url.protocol}//{site_of(url.href)}")
    )


def _as_text(value: str) -> str:
    """Return a value that JSON can hold. Bytes that are not UTF-8 are read as Latin-1."""
    sent = value.encode(errors="surrogateescape")
    try:
        return sent.decode()
    except UnicodeDecodeError:
        return sent.decode("latin-1")
