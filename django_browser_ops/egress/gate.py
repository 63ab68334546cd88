"""The egress gate as a browser meets it: a SOCKS5 listener on loopback, and its only way out."""

import asyncio
import contextlib
import re
from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from django_browser_ops.egress import socks
from django_browser_ops.egress.connector import MAX_HOSTS, Connector
from django_browser_ops.egress.resends import Line, ResendGuard
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.errors import (
    BrowserOpsError,
    NotAuthorized,
    SessionUnknown,
)
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.proxy import Proxy
from django_browser_ops.values.urls import Endpoint

MAX_CONNECTIONS = 256
_CHUNK_BYTES = 65_536
_REQUEST_LINE = re.compile(rb"[A-Za-z-]+ /")
_OFFERS_HTTP_2 = b"\x02h2\x08http/1.1"


@dataclass(slots=True)
class _Relay:
    """One connection through the gate, with the time at which it last carried a byte."""

    line: Line
    moved_at: float = field(default_factory=clock)
    is_http: bool | None = None
    """Whether it carries HTTP requests, and not a WebSocket or the like. Its first bytes tell."""


class Gate:
    """A proxy that holds one session's traffic to its policy, byte budget and switch.

    It relays nothing until it is opened for an operation, and nothing once it is shut or closed.
    """

    def __init__(self) -> None:
        self._closed = False
        self.resends = ResendGuard()
        self.failures: dict[Endpoint, BrowserOpsError] = {}
        self.before_check: Callable[[Endpoint], Awaitable[None]] | None = None
        """Awaited before a connection is checked, so that its page can be admitted first."""
        self.on_channel: Callable[[Endpoint], None] | None = None
        """Once this is set, only HTTP goes out. It is told of each new channel that is refused."""
        self._opened = False
        self._connections: dict[asyncio.Task[None], _Relay | None] = {}

    async def listen(self) -> str:
        """Start listening, and return the proxy's URL."""
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def open(
        self,
        *,
        policy: SourcePolicy,
        switch: DeadMansSwitch,
        max_bytes: int,
        proxy: Proxy | None = None,
    ) -> None:
        """Start relaying. A new switch cannot reopen a gate that has not been shut."""
        if not self._opened:
            self.connector = Connector(
                policy=policy, switch=switch, max_bytes=max_bytes, proxy=proxy
            )
            self._opened = True

    def shut(self) -> None:
        """Cut every connection, and forget the operation. The gate can be opened for another."""
        for task in self._connections:
            task.cancel()
        if self._opened:
            self.connector.cancel_lookups()
        self._opened = False
        self.failures = {}

    def close(self) -> None:
        """Shut the gate for good."""
        if self._closed:
            return
        self._closed = True
        # asyncio leaks a connection that it has just accepted if the server closes at once.
        loop = self._server.get_loop()
        loop.remove_reader(self._server.sockets[0].fileno())
        loop.call_soon(self._server.close)
        self.shut()

    def hang_up(self, endpoint: Endpoint, *, silent_for: float) -> int:
        """Close an endpoint's silent connections, open or still connecting, and return how many.

        Chromium may send their requests again, so never call this once an action has begun.
        """
        return sum(
            task.cancel()
            for task, relay in self._connections.items()
            if relay and relay.line.endpoint == endpoint and clock() - relay.moved_at >= silent_for
        )

    def admit_page(self, url: str) -> Endpoint:
        """Check a main-frame URL, and allow its endpoint even if ``resource_hosts`` omits it."""
        return self.connector.admit_page(url)

    @property
    def refused(self) -> list[str]:
        failures = list(self.failures.items())
        return [str(endpoint) for endpoint, error in failures if isinstance(error, NotAuthorized)]

    @property
    def _alive(self) -> bool:
        return self._opened and not self._closed and self.connector.switch.reason is None

    def _accept(self, reader: StreamReader, writer: StreamWriter) -> None:
        if not self._alive or len(self._connections) >= MAX_CONNECTIONS:
            writer.transport.abort()
            return
        task = asyncio.create_task(self._serve(reader, writer))
        self._connections[task] = None
        task.add_done_callback(self._connections.pop)
        task.add_done_callback(lambda _: writer.transport.abort())

    async def _serve(self, reader: StreamReader, writer: StreamWriter) -> None:
        with contextlib.suppress(OSError, EOFError, ValueError):
            endpoint = await socks.read_request(reader, writer)
            task = asyncio.current_task()
            assert task is not None
            relay = self._connections[task] = _Relay(Line(endpoint))
            if self.before_check:
                await self.before_check(endpoint)
            try:
                opened = await self.connector.connect(endpoint)
            except BrowserOpsError as error:
                if len(self.failures) < MAX_HOSTS or endpoint in self.connector.pages:
                    self.failures[endpoint] = error
                refused = isinstance(error, NotAuthorized)
                socks.answer(writer, socks.Reply.REFUSED if refused else socks.Reply.UNREACHABLE)
                return
            site_reader, site_writer = await asyncio.open_connection(sock=opened)
            socks.answer(writer, socks.Reply.CONNECTED)
            pumps = [
                asyncio.create_task(self._pump(reader, site_writer, relay, outward=True)),
                asyncio.create_task(self._pump(site_reader, writer, relay, outward=False)),
            ]
            try:
                await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
            finally:
                site_writer.transport.abort()
                for pump in pumps:
                    pump.cancel()

    def _may_leave(self, chunk: bytes, relay: _Relay) -> bool:
        """Return whether to pass the browser's bytes on. An open channel may still listen."""
        if relay.is_http is None:
            relay.is_http = _begins_http(chunk)
            if self.on_channel and not relay.is_http:
                self.on_channel(relay.line.endpoint)
                raise ConnectionAbortedError
        return relay.is_http or not self.on_channel

    async def _pump(
        self, source: StreamReader, sink: StreamWriter, relay: _Relay, *, outward: bool
    ) -> None:
        line = relay.line
        # With no buffer of our own, no byte waits here while the switch goes off, and none is
        # lost when the other direction ends.
        sink.transport.set_write_buffer_limits(0)
        with contextlib.suppress(OSError):
            while chunk := await source.read(_CHUNK_BYTES):
                relay.moved_at = clock()
                self.connector.count(len(chunk))
                if outward and not self._may_leave(chunk, relay):
                    continue
                if outward:
                    await self.resends.clearance(line.endpoint)
                    line.sent(chunk)
                else:
                    line.answered = True
                if not self._alive:
                    return
                sink.write(chunk)
                await sink.drain()
        # Without TLS, a close by the browser means that it gave the request up. With TLS, it may
        # be the browser's reply to the server's close_notify.
        if outward and not line.encrypted:
            return
        if self.resends.closed(line) and not (outward or line.answered):
            self.connector.switch.trip(
                SessionUnknown(f"{line.endpoint} hung up without an answer.")
            )


def _begins_http(chunk: bytes) -> bool:
    if _REQUEST_LINE.match(chunk):
        return b"\r\nupgrade: websocket" not in chunk.partition(b"\r\n\r\n")[0].lower()
    # In its TLS greeting, Chromium offers HTTP/2 for requests, and not for WebSockets or WebRTC.
    return _OFFERS_HTTP_2 in chunk
