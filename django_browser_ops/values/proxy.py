"""The upstream proxy that the host chose, parsed from its URL."""

import base64
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import unquote_to_bytes

from ada_url import URL

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.secrets import SHORTEST_COOKIE, SHORTEST_CREDENTIAL
from django_browser_ops.values.text import check_text
from django_browser_ops.values.urls import MAX_URL_LENGTH, Endpoint, normal_host

MAX_SOCKS_CREDENTIAL_BYTES = 255
_DEFAULT_PORTS = {"http": 80, "https": 443, "socks5": 1080, "socks5h": 1080}
_EXAMPLE = "Write it as in http://user:password@proxy.example:3128."


@dataclass(frozen=True, slots=True, kw_only=True)
class Proxy:
    """An HTTP or SOCKS5 proxy. Two are equal only if their credentials are too."""

    scheme: str
    endpoint: Endpoint
    username: bytes = field(default=b"", repr=False)
    password: bytes = field(default=b"", repr=False)

    @classmethod
    def parse(cls, url: object) -> Self:
        """Parse a proxy's URL. No message repeats any part of it."""
        text = check_text("context: proxy", url, max_length=MAX_URL_LENGTH).strip()
        scheme, _, rest = (text if "://" in text else f"http://{text}").partition("://")
        if (scheme := scheme.lower()) not in _DEFAULT_PORTS:
            raise InvalidInput(
                "context: proxy must start with http://, https://, socks5:// or socks5h://."
            )
        # Split by hand, because people leave a password's "/", "#" and "?" unescaped.
        credentials, _, address = rest.rpartition("@")
        username, _, password = credentials.partition(":")
        self = cls(
            scheme=scheme.removesuffix("h"),
            endpoint=_endpoint(address, _DEFAULT_PORTS[scheme]),
            username=unquote_to_bytes(username),
            password=unquote_to_bytes(password),
        )
        longest = max(len(self.username), len(self.password))
        if self.scheme == "socks5" and longest > MAX_SOCKS_CREDENTIAL_BYTES:
            raise InvalidInput(
                "context: proxy has a user name or password over SOCKS5's limit of "
                f"{MAX_SOCKS_CREDENTIAL_BYTES} bytes."
            )
        return self

    @property
    def has_credentials(self) -> bool:
        return bool(self.username or self.password)

    @property
    def basic_token(self) -> str:
        """The credentials as HTTP's Basic authentication sends them."""
        return base64.b64encode(self.username + b":" + self.password).decode()

    def values_to_scrub(self) -> list[str]:
        # Some providers put an API key in the place of the user name.
        shortest = {
            self.basic_token: SHORTEST_COOKIE,
            self.username.decode(errors="replace"): SHORTEST_COOKIE,
            self.password.decode(errors="replace"): SHORTEST_CREDENTIAL,
        }
        return [value for value, length in shortest.items() if len(value) >= length]


def _endpoint(address: str, default_port: int) -> Endpoint:
    try:
        # Under a scheme of no meaning, the parser keeps a port such as 80.
        url = URL(f"proxy://{address}")
        endpoint = Endpoint(normal_host(url.hostname), int(url.port or default_port))
    except ValueError:
        raise InvalidInput(f"context: proxy has no valid host and port. {_EXAMPLE}") from None
    if not endpoint.port or url.pathname.strip("/") or url.search or url.hash:
        raise InvalidInput(f"context: proxy must end with its host and port. {_EXAMPLE}")
    return endpoint
