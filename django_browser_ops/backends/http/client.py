"""One operation's HTTP client: GET through the gate, with its own cookies, hop by hop."""

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

import ada_url

from django_browser_ops.backends.content_types import ContentType
from django_browser_ops.backends.context_options import ContextOptions
from django_browser_ops.backends.http.bodies import ACCEPT_ENCODING, Body
from django_browser_ops.backends.http.connections import kept_connections
from django_browser_ops.backends.http.cookies import Cookies
from django_browser_ops.backends.http.replies import BadReply, Reply
from django_browser_ops.backends.redirects import REDIRECTS, TooManyRedirects
from django_browser_ops.egress.connector import Connector
from django_browser_ops.egress.switch import clock
from django_browser_ops.errors import InvalidInput, NavigationFailed, NotAuthorized
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.headers import overlaid
from django_browser_ops.values.urls import Endpoint, endpoint_of, parse_url
from django_browser_ops.values.user_agent import USER_AGENT
from django_browser_ops.values.validators import Validator

MAX_REDIRECTS = 20
ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"

_PRINTABLE = bytes(range(0x20, 0x7F))
_BREAKS_A_HEADER = re.compile(rb"[\0\r\n]")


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
        self.validators: list[Validator | None] = []
        """One for each ``get``: that of its answer, if it had one."""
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
        self,
        url: str,
        *,
        accept: str,
        is_page: bool = False,
        seconds: float = math.inf,
        unless: Validator | None = None,
    ) -> Iterator[Response]:
        """Follow redirects, and yield the last answer with its body still unread.

        Each hop of a page is held to ``allowed_hosts``, and of anything else to ``resource_hosts``.
        The condition of ``unless`` is sent to the URL that it came from.
        """
        asked = url
        self.validators.append(None)
        self._connections.network.give_up_at = clock() + seconds
        for _ in range(MAX_REDIRECTS + 1):
            with self._exchange(url, accept=accept, is_page=is_page, unless=unless) as response:
                if response.status not in REDIRECTS or not response.header("location"):
                    self.validators[-1] = Validator.of(
                        asked, url, status=response.status, header=response.header, is_page=is_page
                    )
                    yield response
                    return
                url = _redirect_target(response)
        raise TooManyRedirects(f"The page redirected over {MAX_REDIRECTS} times.")

    @contextlib.contextmanager
    def _exchange(
        self, url: str, *, accept: str, is_page: bool, unless: Validator | None
    ) -> Iterator[Response]:
        if is_page:
            self.connector.admit_page(url)
            self._check_page(url)
        parsed = _parse(url)
        endpoint = endpoint_of(parsed)
        headers = {"Host": parsed.host, "Accept": accept} | self._headers
        headers = overlaid(headers, self._own_headers.get(parsed.origin, {}))
        if unless and unless.condition and unless.answering_url == url.partition("#")[0]:
            headers = overlaid(headers, {unless.condition: unless.value})
        sent = {name.encode(): value.encode() for name, value in headers.items()}
        if cookie := self.cookies.header_for(parsed):
            sent[b"Cookie"] = cookie
        request, is_tls = _request(parsed, sent), parsed.protocol == "https:"
        try:
            # A kept connection is not made again, so the check cannot be left to connecting.
            self.connector.check(endpoint)
            exchange = self._connections.send(request, endpoint, is_tls=is_tls)
            with _typed_errors(endpoint), exchange as reply:
                self.cookies.receive(parsed, reply.headers)
                chunks = _chunks(reply, endpoint)
                yield Response(url=url, status=reply.status, headers=reply.headers, chunks=chunks)
        except NotAuthorized:
            self.refused.append(str(endpoint))
            raise


@contextlib.contextmanager
def _typed_errors(endpoint: Endpoint) -> Iterator[None]:
    try:
        yield
    except BadReply as fault:
        message = f"The page did not load: the answer of {endpoint} {fault}."
        raise NavigationFailed(message) from None


def _chunks(reply: Reply, endpoint: Endpoint) -> Iterator[bytes]:
    with _typed_errors(endpoint):
        yield from reply.chunks()


def _parse(url: str) -> ada_url.URL:
    try:
        return parse_url(url, field="its address")
    except InvalidInput as error:
        raise NotAuthorized(f"The file was refused: {error}") from None


def _request(url: ada_url.URL, headers: dict[bytes, bytes]) -> bytes:
    path = url.href.removeprefix(url.origin).partition("#")[0]
    lines = [f"GET {path} HTTP/1.1".encode(), *map(b": ".join, headers.items())]
    if any(map(_BREAKS_A_HEADER.search, lines)):
        raise InvalidInput("context: a cookie or header cannot be sent as it is.")
    return b"\r\n".join(lines) + b"\r\n\r\n"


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
