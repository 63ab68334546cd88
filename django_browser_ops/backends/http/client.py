"""One operation's HTTP client: GET through the gate, with its own cookies, hop by hop.

It uses httpcore, the layer under httpx. httpx itself takes no network layer of ours, unpacks bodies
without limit, and logs every URL.
"""

import contextlib
import logging
import math
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from urllib.parse import quote

import ada_url
import httpcore

from django_browser_ops.backends.content_types import ContentType
from django_browser_ops.backends.context_options import ContextOptions
from django_browser_ops.backends.http.bodies import ACCEPT_ENCODING, Body
from django_browser_ops.backends.http.connections import kept_connections
from django_browser_ops.backends.http.cookies import Cookies
from django_browser_ops.backends.redirects import REDIRECTS
from django_browser_ops.egress.connector import Connector
from django_browser_ops.egress.switch import clock
from django_browser_ops.errors import InvalidInput, NavigationFailed, NotAuthorized
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.headers import overlaid
from django_browser_ops.values.urls import Endpoint, endpoint_of, parse_url

MAX_REDIRECTS = 20
USER_AGENT = "Mozilla/5.0 (compatible; django-browser-ops)"
ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

_PRINTABLE = bytes(range(0x20, 0x7F))
_is_fetching = ContextVar("is_fetching", default=False)
# At the DEBUG level httpcore logs every response's headers, and so its cookies.
logging.getLogger("httpcore.http11").addFilter(lambda _: not _is_fetching.get())


@dataclass(frozen=True, slots=True, kw_only=True)
class Response:
    """An answer that is not a redirect. Its header names are in lower case."""

    url: str
    status: int
    headers: tuple[tuple[str, str], ...]
    chunks: Iterator[bytes]

    @property
    def content_type(self) -> ContentType:
        return ContentType.of(self.headers, url=self.url)

    def header(self, name: str) -> str:
        return next((value for each, value in self.headers if each == name), "")

    def body(self) -> Body:
        layers = ",".join(value for name, value in self.headers if name == "content-encoding")
        return Body(self.chunks, content_encoding=layers)


class Client:
    """Fetches URLs for one operation. Its connections go back to be kept when it is closed."""

    def __init__(self, operation: LeasedOperation) -> None:
        context, options = operation.context, ContextOptions.of(operation.context)
        self.cookies = Cookies((options.storage_state or {}).get("cookies", ()))
        self.refused: list[str] = []
        """The endpoints that the policy refused."""
        self.connector = Connector(
            policy=context.source_policy,
            switch=operation.switch,
            max_bytes=operation.budget.max_download_bytes,
            proxy=context.upstream,
        )
        self._headers = {
            "User-Agent": options.user_agent or USER_AGENT,
            "Accept-Language": options.locale or "en-US",
            "Accept-Encoding": ACCEPT_ENCODING,
        }
        self._own_headers = context.headers
        self._check_page = operation.check_page
        site = endpoint_of(parse_url(operation.request.url))
        owner = (context.actor_id, context.source_policy, context.upstream, site)
        self._connections = kept_connections().take(owner, self.connector)

    def close(self) -> None:
        kept_connections().keep(self._connections)

    @contextlib.contextmanager
    def get(
        self, url: str, *, accept: str, is_page: bool = False, seconds: float = math.inf
    ) -> Iterator[Response]:
        """Follow redirects, and yield the last answer with its body still unread.

        Each hop of a page is held to ``allowed_hosts``, and of anything else to ``resource_hosts``.
        """
        self._connections.network.give_up_at = clock() + seconds
        for _ in range(MAX_REDIRECTS + 1):
            with self._exchange(url, accept=accept, is_page=is_page) as response:
                if response.status not in REDIRECTS or not response.header("location"):
                    yield response
                    return
                url = _redirect_target(response)
        raise NavigationFailed(f"The page redirected over {MAX_REDIRECTS} times.", retryable=False)

    @contextlib.contextmanager
    def _exchange(self, url: str, *, accept: str, is_page: bool) -> Iterator[Response]:
        if is_page:
            self.connector.admit_page(url)
            self._check_page(url)
        parsed = _parse(url)
        endpoint = endpoint_of(parsed)
        headers = {"Host": parsed.host, "Accept": accept} | self._headers
        headers = overlaid(headers, self._own_headers.get(parsed.origin, {}))
        if cookie := self.cookies.header_for(url):
            headers["Cookie"] = cookie
        fetching = _is_fetching.set(True)
        try:
            # A kept connection is not made again, so the check cannot be left to connecting.
            self.connector.check(endpoint)
            sent = [(name.encode(), _as_sent(value)) for name, value in headers.items()]
            stream = self._connections.pool.stream("GET", _target(parsed, endpoint), headers=sent)
            with _typed_errors(endpoint), stream as answer:
                received = tuple(
                    (name.decode().lower(), value.decode("latin-1"))
                    for name, value in answer.headers
                )
                self.cookies.receive(url, received)
                chunks = _chunks(answer, endpoint)
                yield Response(url=url, status=answer.status, headers=received, chunks=chunks)
        except NotAuthorized:
            self.refused.append(str(endpoint))
            raise
        finally:
            _is_fetching.reset(fetching)


@contextlib.contextmanager
def _typed_errors(endpoint: Endpoint) -> Iterator[None]:
    # The text of a protocol error may quote a header, and so a cookie.
    try:
        yield
    except httpcore.LocalProtocolError:
        raise InvalidInput("context: a cookie or header cannot be sent as it is.") from None
    except httpcore.ProtocolError:
        message = f"The page did not load: the answer of {endpoint} broke off, or is not HTTP."
        raise NavigationFailed(message) from None
    except httpcore.NetworkError as error:
        raise NavigationFailed(f"The page did not load from {endpoint}: {error}.") from None


def _chunks(answer: httpcore.Response, endpoint: Endpoint) -> Iterator[bytes]:
    with _typed_errors(endpoint):
        yield from answer.iter_stream()


def _parse(url: str) -> ada_url.URL:
    try:
        return parse_url(url, field="its address")
    except InvalidInput as error:
        raise NotAuthorized(f"The file was refused: {error}") from None


def _target(url: ada_url.URL, endpoint: Endpoint) -> httpcore.URL:
    path = url.href.removeprefix(url.origin).partition("#")[0]
    return httpcore.URL(
        scheme=url.protocol.rstrip(":"), host=endpoint.host, port=endpoint.port, target=path
    )


def _as_sent(value: str) -> bytes:
    # What a site sent was decoded as Latin-1, which keeps every byte.
    return value.encode("latin-1" if max(value, default="") <= "\xff" else "utf-8")


def _redirect_target(response: Response) -> str:
    location = quote(response.header("location"), safe=_PRINTABLE, encoding="latin-1")
    try:
        target = ada_url.URL(ada_url.join_url(response.url, location))
    except ValueError:
        raise NavigationFailed("The page redirects to an invalid URL.", retryable=False) from None
    if target.protocol not in ("http:", "https:"):
        raise NotAuthorized("The page redirects to a URL that is not http or https.")
    if "#" not in location:
        target.hash = ada_url.URL(response.url).hash
    return target.href
