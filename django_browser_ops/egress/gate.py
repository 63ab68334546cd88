"""The egress gate: a SOCKS5 listener on loopback that is one session's only way out."""

import asyncio
import contextlib
import os
from asyncio import StreamReader, StreamWriter
from dataclasses import dataclass, field

from django_browser_ops.egress import dns, socks
from django_browser_ops.egress.resends import Line, ResendGuard
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.errors import (
    BrowserOpsError,
    BudgetExhausted,
    NavigationFailed,
    NotAuthorized,
    SessionUnknown,
)
from django_browser_ops.values.addresses import Address, known_addresses
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.urls import Endpoint

MAX_CONNECTIONS = 256
MAX_HOSTS = 1_000
MAX_LOOKUPS_AT_ONCE = 8
CONNECT_SECONDS = 15
NEXT_ADDRESS_SECONDS = 3
_CHUNK_BYTES = 65_536


@dataclass(slots=True)
class _Relay:
    """One connection through the gate, with the time at which it last carried a byte."""

    line: Line
    moved_at: float = field(default_factory=clock)


class Gate:
    """A proxy that holds one session's traffic to its policy, byte budget and switch.

    It relays nothing until it is opened for an operation, and nothing once it is closed.
    """

    def __init__(self) -> None:
        self._closed = False
        self.bytes_relayed = 0
        self.resends = ResendGuard()
        self.failures: dict[Endpoint, BrowserOpsError] = {}
        self._opened = False
        self._pages: set[Endpoint] = set()
        self._lookups: dict[str, asyncio.Task[list[Address]]] = {}
        self._lookup_limit = asyncio.Semaphore(MAX_LOOKUPS_AT_ONCE)
        self._connections: dict[asyncio.Task[None], _Relay | None] = {}

    async def listen(self) -> str:
        """Start listening, and return the proxy's URL."""
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def open(self, *, policy: SourcePolicy, switch: DeadMansSwitch, max_bytes: int) -> None:
        """Start relaying. Only the first call counts, so a new switch cannot reopen the gate."""
        if not self._opened:
            self._policy, self._switch, self._max_bytes = policy, switch, max_bytes
            self._opened = True

    def close(self) -> None:
        if self._closed:
            return
        self._closed = True
        # asyncio leaks a connection that it has just accepted if the server closes at once.
        loop = self._server.get_loop()
        loop.remove_reader(self._server.sockets[0].fileno())
        loop.call_soon(self._server.close)
        for task in (*self._connections, *self._lookups.values()):
            task.cancel()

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
        endpoint = self._policy.check_page(url)
        self._pages.add(endpoint)
        return endpoint

    @property
    def refused(self) -> list[str]:
        failures = list(self.failures.items())
        return [str(endpoint) for endpoint, error in failures if isinstance(error, NotAuthorized)]

    @property
    def _alive(self) -> bool:
        return self._opened and not self._closed and self._switch.reason is None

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
            try:
                site_reader, site_writer = await self._connect(endpoint)
            except BrowserOpsError as error:
                if len(self.failures) < MAX_HOSTS or endpoint in self._pages:
                    self.failures[endpoint] = error
                refused = isinstance(error, NotAuthorized)
                socks.answer(writer, socks.Reply.REFUSED if refused else socks.Reply.UNREACHABLE)
                return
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

    async def _connect(self, endpoint: Endpoint) -> tuple[StreamReader, StreamWriter]:
        # The name is checked first, because a DNS query is itself a way to send data out.
        if endpoint not in self._pages:
            self._policy.check_resource(endpoint)
        self._switch.check()
        found = known_addresses(endpoint.host) or await self._addresses_of(endpoint.host)
        addresses = self._policy.check_resolved(endpoint, found)
        for address in addresses:
            self._switch.check()
            patience = CONNECT_SECONDS if address is addresses[-1] else NEXT_ADDRESS_SECONDS
            try:
                async with asyncio.timeout(patience):
                    return await asyncio.open_connection(str(address), endpoint.port)
            except OSError as error:
                cause = os.strerror(error.errno) if error.errno else "No answer"
        raise NavigationFailed(f"Could not connect to {endpoint}: {cause}.")

    async def _addresses_of(self, host: str) -> list[Address]:
        """Return the host's addresses. It is resolved once a session, to defeat DNS rebinding."""
        if host not in self._lookups:
            if len(self._lookups) >= MAX_HOSTS:
                raise BudgetExhausted(f"The page asked for over {MAX_HOSTS:,} hosts.")
            self._lookups[host] = asyncio.create_task(self._look_up(host))
        if addresses := await asyncio.shield(self._lookups[host]):
            return addresses
        raise NavigationFailed(f"DNS has no address for {host}.")

    async def _look_up(self, host: str) -> list[Address]:
        async with self._lookup_limit:
            with contextlib.suppress(OSError, UnicodeError):
                return await dns.resolve(host) if self._alive else []
        return []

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
                self.bytes_relayed += len(chunk)
                if self.bytes_relayed > self._max_bytes:
                    limit = f"max_download_bytes={self._max_bytes}"
                    self._switch.trip(BudgetExhausted(f"The page transferred over {limit}."))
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
            self._switch.trip(SessionUnknown(f"{line.endpoint} hung up without an answer."))
