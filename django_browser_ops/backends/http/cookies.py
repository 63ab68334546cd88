"""One operation's cookies. They come and go in Playwright's format, as in ``storage_state``."""

import urllib.request
from collections.abc import Iterable, Mapping
from email.message import Message
from http import cookiejar
from types import SimpleNamespace
from typing import Any, cast
from urllib.parse import urlsplit

from django_browser_ops.values.sites import is_public_suffix

MAX_COOKIES = 180
MAX_COOKIE_LENGTH = 4_096
# The standard library files a host with no dot, such as localhost, under this suffix.
_LOCAL = ".local"


class Cookies:
    """A cookie jar with a browser's rules and limits."""

    def __init__(self, stored: Iterable[Mapping[str, Any]]) -> None:
        self._jar = cookiejar.CookieJar(
            _BrowserPolicy(strict_ns_domain=_BrowserPolicy.DomainStrictNonDomain)
        )
        self._real_names: dict[str, str] = {}
        for cookie in stored:
            self._add(cookie)
        self._limit = len(self._jar) + MAX_COOKIES

    def header_for(self, url: str) -> str | None:
        request = urllib.request.Request(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie")

    def receive(self, url: str, headers: Iterable[tuple[str, str]]) -> None:
        """Keep the cookies that a response sets."""
        message = Message()
        for name, value in headers:
            if name == "set-cookie" and len(value) <= MAX_COOKIE_LENGTH:
                message[name] = value
        if message and len(self._jar) + len(message) <= self._limit:
            self._filed_as(urlsplit(url).hostname or "")
            response = cast("Any", SimpleNamespace(info=lambda: message))
            self._jar.extract_cookies(response, urllib.request.Request(url))

    def export(self) -> tuple[dict[str, Any], ...]:
        return tuple(
            {
                "name": cookie.name,
                "value": cookie.value or "",
                "domain": self._real_names.get(cookie.domain, cookie.domain),
                "path": cookie.path,
                "expires": cookie.expires or -1,
                "secure": cookie.secure,
                "httpOnly": any(map(cookie.has_nonstandard_attr, ("HttpOnly", "httponly"))),
            }
            for cookie in self._jar
        )

    def _filed_as(self, host: str) -> str:
        if "." in host:
            return host
        real = f"[{host}]" if ":" in host and not host.startswith("[") else host
        self._real_names[real + _LOCAL] = real
        return real + _LOCAL

    def _add(self, stored: Mapping[str, Any]) -> None:
        url = urlsplit(stored.get("url", ""))
        domain = self._filed_as(stored.get("domain") or url.hostname or "")
        cookie = cookiejar.Cookie(
            version=0,
            name=stored.get("name", ""),
            value=stored.get("value", ""),
            port=None,
            port_specified=False,
            domain=domain,
            domain_specified=domain.startswith("."),
            domain_initial_dot=domain.startswith("."),
            path=stored.get("path") or url.path.rpartition("/")[0] + "/",
            path_specified=True,
            secure=stored.get("secure", url.scheme == "https"),
            expires=expires if (expires := stored.get("expires", -1)) >= 0 else None,
            discard=False,
            comment=None,
            comment_url=None,
            rest={"HttpOnly": ""} if stored.get("httpOnly") else {},
        )
        self._jar.set_cookie(cookie)


class _BrowserPolicy(cookiejar.DefaultCookiePolicy):
    """Refuses a cookie for a whole public suffix, such as ``co.uk``."""

    def set_ok(self, cookie: cookiejar.Cookie, request: urllib.request.Request) -> bool:
        is_too_wide = cookie.domain_specified and is_public_suffix(cookie.domain.lstrip("."))
        return not is_too_wide and super().set_ok(cookie, request)
