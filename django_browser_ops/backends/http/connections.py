"""Connections that outlive an operation for a moment, so that the next page needs no handshake."""

import atexit
import contextlib
import os
import ssl
import threading
import time
from collections.abc import Hashable, Iterator
from functools import cache

import certifi

from django_browser_ops.backends.http.replies import Reply
from django_browser_ops.backends.http.streams import GatedNetwork, GatedStream
from django_browser_ops.egress.connector import Connector
from django_browser_ops.values.urls import Endpoint

KEEP_SECONDS = 1.5
"""Shorter than servers keep theirs. A request is never resent, so it must not meet their close."""
MAX_KEPT = 100
MAX_IDLE = 2
"""The most connections that one pool keeps."""


class Connections:
    """A pool of connections, which one operation at a time uses.

    Args:
        owner: What another operation must have in common with this one to use them.
    """

    def __init__(self, owner: Hashable) -> None:
        self.owner = owner
        self.kept_until = 0.0
        self.network = GatedNetwork()
        self._idle: dict[tuple[Endpoint, bool], tuple[GatedStream, float]] = {}

    @contextlib.contextmanager
    def send(self, request: bytes, endpoint: Endpoint, *, is_tls: bool) -> Iterator[Reply]:
        """Yield the reply to a request. The connection is kept if the reply is read to its end."""
        stream = self._take(endpoint, is_tls)
        with contextlib.ExitStack() as unless_kept:
            unless_kept.callback(stream.close)
            stream.write(request)
            yield (reply := Reply(stream.read))
            if reply.leaves_connection_usable:
                unless_kept.pop_all()
                self._idle[endpoint, is_tls] = stream, time.monotonic() + KEEP_SECONDS
                if len(self._idle) > MAX_IDLE:
                    self._idle.pop(next(iter(self._idle)))[0].close()

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1][0].close()

    def _take(self, endpoint: Endpoint, is_tls: bool) -> GatedStream:
        if kept := self._idle.pop((endpoint, is_tls), None):
            stream, until = kept
            if time.monotonic() < until and stream.is_quiet():
                return stream
            stream.close()
        stream = self.network.connect(endpoint)
        if is_tls:
            stream.start_tls(_ssl_context())
        return stream


class KeptConnections:
    """The idle connections of one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Connections] = []
        self._is_watched = False

    def take(self, owner: Hashable, connector: Connector) -> Connections:
        """Return the owner's most recent connections, or new ones, for an operation."""
        with self._lock:
            if found := next((each for each in reversed(self._idle) if each.owner == owner), None):
                self._idle.remove(found)
        connections = found or Connections(owner)
        connections.network.connector = connector
        return connections

    def keep(self, connections: Connections) -> None:
        with self._lock:
            connections.kept_until = time.monotonic() + KEEP_SECONDS
            self._idle.append(connections)
            if len(self._idle) > MAX_KEPT:
                self._idle.pop(0).close()
            if not self._is_watched:
                self._is_watched = True
                threading.Thread(target=self._close_in_time, daemon=True).start()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _close_in_time(self) -> None:
        while True:
            time.sleep(KEEP_SECONDS)
            with self._lock:
                while self._idle and self._idle[0].kept_until <= time.monotonic():
                    self._idle.pop(0).close()
                if not self._idle:
                    self._is_watched = False
                    return


def kept_connections() -> KeptConnections:
    # By process, because a forked child must not write to its parent's connections.
    return _kept_by(os.getpid())


@cache
def _kept_by(pid: int) -> KeptConnections:
    return KeptConnections()


@cache
def _ssl_context() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    context.set_alpn_protocols(["http/1.1"])
    return context


atexit.register(lambda: kept_connections().close())
