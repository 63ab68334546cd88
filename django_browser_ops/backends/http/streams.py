"""httpcore's network layer, replaced so that it connects only through the gate."""

import asyncio
import contextlib
import math
import select
import socket
import ssl
from collections.abc import Callable
from typing import Any, TypeVar

import httpcore

from django_browser_ops.egress.connector import Connector
from django_browser_ops.egress.switch import clock
from django_browser_ops.errors import NavigationFailed
from django_browser_ops.runtime import event_loop
from django_browser_ops.values.urls import Endpoint

T = TypeVar("T")

_SWITCH_POLL_SECONDS = 0.05
_TOO_SLOW = "it took too long"


class TlsFailed(NavigationFailed):
    """The TLS handshake failed, so no request was sent."""

    retryable = False


class GatedNetwork(httpcore.NetworkBackend):
    """Opens sockets for a connection pool. Their traffic counts for the current ``connector``."""

    connector: Connector
    give_up_at = math.inf
    """When the current request fails, on the switch's clock. The operation may then go on."""

    def check(self) -> None:
        self.connector.switch.check()
        if clock() >= self.give_up_at:
            raise httpcore.ReadError(_TOO_SLOW)

    def connect_tcp(self, host: str, port: int, *args: Any, **options: Any) -> "GatedStream":
        endpoint, connector = Endpoint(host.removesuffix("."), port), self.connector
        patience = None if self.give_up_at == math.inf else self.give_up_at - clock()
        connecting = asyncio.wait_for(connector.connect(endpoint), patience)
        try:
            opened = event_loop.call(connecting, connector.switch)
        except TimeoutError:
            raise httpcore.ConnectError(_TOO_SLOW) from None
        opened.settimeout(_SWITCH_POLL_SECONDS)
        return GatedStream(opened, endpoint, self)


class GatedStream(httpcore.NetworkStream):
    """A connection that carries nothing once the switch has gone off."""

    def __init__(self, opened: socket.socket, endpoint: Endpoint, network: GatedNetwork) -> None:
        self._socket = opened
        self._endpoint = endpoint
        self._network = network

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        try:
            received = self._wait_for(self._socket.recv, max_bytes)
        except OSError as error:
            raise httpcore.ReadError(error) from None
        self._count(len(received))
        return received

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._count(len(buffer))
        try:
            while buffer:
                buffer = buffer[self._wait_for(self._socket.send, buffer) :]
        except OSError as error:
            raise httpcore.WriteError(error) from None

    def start_tls(
        self,
        ssl_context: ssl.SSLContext,
        server_hostname: str | None = None,
        timeout: float | None = None,
    ) -> "GatedStream":
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            try:
                self._socket = secured = ssl_context.wrap_socket(
                    self._socket, server_hostname=self._endpoint.host, do_handshake_on_connect=False
                )
                self._wait_for(secured.do_handshake)
            except (ssl.SSLEOFError, ConnectionError) as error:
                raise httpcore.ConnectError(error) from None
            except OSError as error:
                cause = getattr(error, "verify_message", None) or getattr(error, "reason", error)
                raise TlsFailed(f"TLS with {self._endpoint} failed: {cause}.") from None
            on_failure.pop_all()
        return self

    def close(self) -> None:
        self._socket.close()

    def get_extra_info(self, info: str) -> Any:
        if info != "is_readable":
            return None
        # An idle connection that has something to read was closed by the site.
        poll = select.poll()
        poll.register(self._socket, select.POLLIN)
        return bool(poll.poll(0))

    def _count(self, size: int) -> None:
        self._network.connector.count(size)
        self._network.connector.switch.check()

    def _wait_for(self, call: Callable[..., T], *arguments: object) -> T:
        while True:
            self._network.check()
            try:
                return call(*arguments)
            except TimeoutError as error:
                if error.errno:  # The system gave the connection up.
                    raise
