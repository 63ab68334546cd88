"""The host's own request headers, each bound to the one origin that may see it."""

import base64
import contextlib
import re
from collections.abc import Iterator, Mapping

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.secrets import SHORTEST_COOKIE, SHORTEST_CREDENTIAL
from django_browser_ops.values.text import check_text
from django_browser_ops.values.urls import complete_url, parse_url

HeadersByOrigin = Mapping[str, Mapping[str, str]]

MAX_ORIGINS = 100
MAX_HEADERS = 50
MAX_NAME_LENGTH = 256
MAX_VALUE_LENGTH = 8_192

_SHAPE = 'a dict by origin, such as {"https://example.com": {"X-Api-Key": "..."}}'
_NAME = re.compile(rf"[\w!#$%&'*+.^`|~-]{{1,{MAX_NAME_LENGTH}}}", re.ASCII)
_RESERVED = {
    "host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|content-length"
    "|accept-encoding|sec-.*": "it is set for each request",
    "cookie2?|set-cookie": "put cookies in storage_state",
    "proxy-.*": "put the proxy's credentials in its URL",
    "referer": "a browser would repeat it after a redirect to another origin",
}
# These say what the client is or prefers. Pages are full of their values.
_NOT_SECRET = re.compile(
    "accept(-.*)?|user-agent|from|origin|content-type|cache-control|pragma|x-requested-with", re.I
)
_CREDENTIAL = re.compile("auth|token|key|secret|pass|session|signature|credential", re.I)
_WITH_SCHEME = re.compile(r"(?P<scheme>[A-Za-z-]+) +(?P<token>\S+)")


def parse_headers(value: object) -> dict[str, dict[str, str]]:
    """Return the headers under normal origins. No message repeats a value, or what may hold one."""
    if not isinstance(value, Mapping) or not all(isinstance(v, Mapping) for v in value.values()):
        raise InvalidInput(f"context: headers must be {_SHAPE}.")
    if len(value) > MAX_ORIGINS:
        raise InvalidInput(f"context: headers has over {MAX_ORIGINS} origins.")
    parsed: dict[str, dict[str, str]] = {}
    for typed, headers in value.items():
        origin = _origin(typed)
        own = parsed.setdefault(origin, {})
        if len(own) + len(headers) > MAX_HEADERS:
            raise InvalidInput(f"context: headers has over {MAX_HEADERS} headers for {origin}.")
        for name, text in headers.items():
            _check_name(name, origin)
            if name.lower() in map(str.lower, own):
                raise InvalidInput(f"context: headers has {name} twice for {origin}.")
            own[name] = _value(f"context: {name} in the headers for {origin}", text)
    return {origin: own for origin, own in parsed.items() if own}


def overlaid(usual: Mapping[str, str], own: Mapping[str, str]) -> dict[str, str]:
    """Return a request's usual headers with the host's own in place of their namesakes."""
    replaced = {name.lower() for name in own}
    return {name: value for name, value in usual.items() if name.lower() not in replaced} | {**own}


def secret_values(headers: HeadersByOrigin) -> list[str]:
    """Return the values that may be credentials, and are long enough to tell from other text."""
    return [
        part
        for own in headers.values()
        for name, value in own.items()
        if not _NOT_SECRET.fullmatch(name)
        for part in _parts(value)
        if len(part) >= (SHORTEST_CREDENTIAL if _CREDENTIAL.search(name) else SHORTEST_COOKIE)
    ]


def _parts(value: str) -> Iterator[str]:
    """Yield a value, the token after a scheme such as ``Bearer``, and a Basic token's password."""
    yield value
    if match := _WITH_SCHEME.fullmatch(value):
        yield match["token"]
        if match["scheme"].lower() == "basic":
            with contextlib.suppress(ValueError):
                username, _, password = base64.b64decode(match["token"]).decode().partition(":")
                yield password or username


def _origin(typed: object) -> str:
    field = "context: an origin in headers"
    url = parse_url(complete_url(typed) if isinstance(typed, str) else typed, field=field)
    if "*" in url.hostname:
        raise InvalidInput(f"{field} has a wildcard. List each origin.")
    if url.href != f"{url.origin}/":
        raise InvalidInput(f"{field} has a path or query. Headers go to all of {url.origin}.")
    return url.origin


def _check_name(name: object, origin: str) -> None:
    if not isinstance(name, str) or not _NAME.fullmatch(name):
        raise InvalidInput(
            f"context: a name in the headers for {origin} is not valid. A name has up to "
            f"{MAX_NAME_LENGTH} letters, digits and dashes, with no space or colon."
        )
    for pattern, reason in _RESERVED.items():
        if re.fullmatch(pattern, name, re.I):
            raise InvalidInput(f"context: headers cannot set {name}: {reason}.")


def _value(field: str, value: object) -> str:
    text = check_text(field, value, max_length=MAX_VALUE_LENGTH, allow_blank=True)
    if "\r" in text or "\n" in text:
        raise InvalidInput(f"{field} has a line break.")
    if not (text.isascii() and text.isprintable()):
        raise InvalidInput(f"{field} must be printable ASCII.")
    return text.strip()
