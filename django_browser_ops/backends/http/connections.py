"""Connections that outlive an operation for a moment, so that the next page needs no handshake."""

import atexit
import os
import ssl
import threading
import time
from collections.abc import Hashable
from functools import cache

import httpcore

from django_browser_ops.backends.http.streams import GatedNetwork
from django_browser_ops.egress.connector import Connector

KEEP_SECONDS = 1.5
"""Shorter than servers keep theirs. A request is never resent, so it must not meet their close."""
MAX_KEPT = 100


class Connections:
    """A pool of connections, which one operation at a time uses.

    Args:
        owner: What another operation must have in common with this one to use them.
    """

    def __init__(self, owner: Hashable) -> None:
        self.owner = owner
        self.kept_until = 0.0
        self.network = GatedNetwork()
        self.pool = httpcore.ConnectionPool(
            ssl_context=_ssl_context(),
            network_backend=self.network,
            max_keepalive_connections=2,
            keepalive_expiry=KEEP_SECONDS,
        )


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
                self._idle.pop(0).pool.close()
            if not self._is_watched:
                self._is_watched = True
                threading.Thread(target=self._close_in_time, daemon=True).start()

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().pool.close()

    def _close_in_time(self) -> None:
        while True:
            time.sleep(KEEP_SECONDS)
            with self._lock:
                while self._idle and self._idle[0].kept_until <= time.monotonic():
                    self._idle.pop(0).pool.close()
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
    return httpcore.default_ssl_context()


atexit.register(lambda: kept_connections().close())
