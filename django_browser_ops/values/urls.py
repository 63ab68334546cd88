"""URLs, parsed as the browser parses them, so that a check and a visit mean the same place."""

import re
from typing import NamedTuple

from ada_url import URL

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.text import check_text

MAX_URL_LENGTH = 8_192
_LABEL = r"[^\s.:/\\?#@\[\]]+"
# A name's last label is no number: the browser would take "1.5" for the address 1.0.0.5.
_TYPED_HOST = re.compile(
    rf"((?P<own>({_LABEL}\.)*localhost\.?|\d+(\.\d+){{3}}|\[[\da-f:.]+\])"
    rf"|({_LABEL}\.)+(?!\d){_LABEL}\.?)(:(?P<port>\d+))?([/?#]|$)",
    re.I,
)
_WRAPPERS = ('""', "''", "<>", "“”", "‘’", "``")
_DEFAULT_PORTS = {"http:": 80, "https:": 443}
_SOCKET_PORTS = {"ws:": 80, "wss:": 443}


class Endpoint(NamedTuple):
    """A host and a port. The host is normalised, and an IPv6 address has no brackets."""

    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_url(value: object, *, field: str = "url") -> URL:
    """Parse a web address. No message repeats the URL, which may hold a password."""
    text = check_text(field, value, max_length=MAX_URL_LENGTH).strip().lstrip("\ufeff")
    try:
        url = URL(text)
    except ValueError:
        raise InvalidInput(
            f"{field} is not a valid absolute URL. Write it as in https://example.com/page."
        ) from None
    if url.protocol not in _DEFAULT_PORTS:
        raise InvalidInput(f"{field} must start with http:// or https://.")
    if url.username or url.password:
        raise InvalidInput(f"{field} must not contain credentials (a user name or password).")
    if len(url.href) > MAX_URL_LENGTH:
        raise InvalidInput(f"{field} is over {MAX_URL_LENGTH:,} characters once percent-encoded.")
    return url


def complete_url(typed: str) -> str:
    """Add the scheme to a typed address: http for localhost, an IP or port 80, else https."""
    text = typed.strip().strip("\ufeff\u200b").strip()
    if text[:1] + text[-1:] in _WRAPPERS:
        text = text[1:-1].strip()
    address = text.removeprefix("//")
    if len(address) > MAX_URL_LENGTH or not (match := _TYPED_HOST.match(address)):
        return text
    is_plain = match["port"] == "80" or (match["own"] and match["port"] != "443")
    return f"{'http' if is_plain else 'https'}://{address}"


def endpoint_of(url: URL) -> Endpoint:
    return Endpoint(
        _bare(url.hostname), int(url.port or (_DEFAULT_PORTS | _SOCKET_PORTS)[url.protocol])
    )


def normal_host(host: str) -> str:
    """Return a host's normal form: ``0x7f.1`` is ``127.0.0.1``, ``BÜCHER.de.`` is punycode."""
    bracketed = f"[{host}]" if ":" in host and not host.startswith("[") else host
    if any(character in host for character in "/\\?#@") or "]:" in host or host == ".":
        raise ValueError(f"{host!r} is not a host")
    return _bare(URL(f"http://{bracketed}/").hostname)


def _bare(hostname: str) -> str:
    return hostname.strip("[]").removesuffix(".")
