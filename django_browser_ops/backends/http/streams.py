"""The fetcher's sockets, which connect only through the gate."""

import asyncio
import contextlib
import math
import select
import socket
import ssl
from collections.abc import Callable
from typing import TypeVar

from django_browser_ops.egress.connector import Connector
from django_browser_ops.egress.switch import clock
from django_browser_ops.errors import NavigationFailed
from django_browser_ops.runtime import event_loop
from django_browser_ops.values.urls import Endpoint

T = TypeVar("T")

_SWITCH_POLL_SECONDS = 0.05
_READ_BYTES = 65_536
_TOO_SLOW = "it took too long"


class TlsFailed(NavigationFailed):
    """The TLS handshake failed, so no request was sent."""

    retryable = False


class GatedNetwork:
    """Opens sockets. Their traffic counts for the current ``connector``."""

    connector: Connector
    give_up_at = math.inf
    """When the current request fails, on the switch's clock. The operation may then go on."""

    def connect(self, endpoint: Endpoint) -> "GatedStream":
        patience = None if self.give_up_at == math.inf else self.give_up_at - clock()
        connecting = asyncio.wait_for(self.connector.connect(endpoint), patience)
        try:
            opened = event_loop.call(connecting, self.connector.switch)
        except TimeoutError:
            raise _failure(endpoint, _TOO_SLOW) from None
        opened.settimeout(_SWITCH_POLL_SECONDS)
        return GatedStream(opened, endpoint, self)


class GatedStream:
    """A connection that carries nothing once the switch has gone off."""

    def __init__(self, opened: socket.socket, endpoint: Endpoint, network: GatedNetwork) -> None:
        self._socket = opened
        self._endpoint = endpoint
        self._network = network

    def read(self) -> bytes:
        try:
            received = self._wait_for(self._socket.recv, _READ_BYTES)
        except OSError as error:
            raise _failure(self._endpoint, error) from None
        self._count(len(received))
        return received

    def write(self, buffer: bytes) -> None:
        self._count(len(buffer))
        try:
            while buffer:
                buffer = buffer[self._wait_for(self._socket.send, buffer) :]
        except OSError as error:
            raise _failure(self._endpoint, error) from None

    def start_tls(self, ssl_context: ssl.SSLContext) -> None:
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(self.close)
            try:
                self._socket = secured = ssl_context.wrap_socket(
                    self._socket, server_hostname=self._endpoint.host, do_handshake_on_connect=False
                )
                self._wait_for(secured.do_handshake)
            except (ssl.SSLEOFError, ConnectionError) as error:
                raise _failure(self._endpoint, error) from None
            except OSError as error:
                cause = getattr(error, "verify_message", None) or getattr(error, "reason", error)
                raise TlsFailed(f"TLS with {self._endpoint} failed: {cause}.") from None
            on_failure.pop_all()

    def close(self) -> None:
        self._socket.close()

    def is_quiet(self) -> bool:
        """Return whether there is nothing to read. If an idle one has, the site has closed it."""
        poll = select.poll()
        poll.register(self._socket, select.POLLIN)
        return not poll.poll(0)

    def _count(self, size: int) -> None:
        self._network.connector.count(size)
        self._network.connector.switch.check()

    def _wait_for(self, call: Callable[..., T], *arguments: object) -> T:
        while True:
            self._network.connector.switch.check()
            if clock() >= self._network.give_up_at:
                raise _failure(self._endpoint, _TOO_SLOW)
            try:
                return call(*arguments)
            except TimeoutError as error:
                if error.errno:  # The system gave the connection up.
                    raise


def _failure(endpoint: Endpoint, cause: object) -> NavigationFailed:
    return NavigationFailed(f"The page did not load from {endpoint}: {cause}.")
