"""A pool of database connections for the threads that renew leases.

Each operation renews its lease from a new thread (``lifecycle/heartbeat.py``), and Django gives
each thread a connection of its own. Without the pool, PostgreSQL would fork for every operation.
Where Django has a pool of its own, heartbeats use that, and this one stays empty.
"""

import contextlib
from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from django_browser_ops.db.transactions import connection, database
from django_browser_ops.egress.switch import clock

MAX_IDLE_SECONDS = 10
"""A connection that idled for longer may have been dropped silently, and would hang a renewal."""


class _IdleConnection(NamedTuple):
    """An open connection that no thread is using, and the time at which it was given back."""

    db: BaseDatabaseWrapper
    since: float


class HeartbeatPool:
    """Keeps the connection of a heartbeat thread that has ended, for the next one to use."""

    def __init__(self) -> None:
        self._is_enabled = False
        self._idle: deque[_IdleConnection] = deque()

    @contextlib.contextmanager
    def enabled(self) -> Iterator[None]:
        """Keep connections open during this block, and close them all at its end.

        Only a worker enables the pool. A web process or a test must be left with no connection
        open.
        """
        self._is_enabled = True
        try:
            yield
        finally:
            self._is_enabled = False
            while idle := self._take_oldest():
                idle.db.close()

    @contextlib.contextmanager
    def lend_connection(self) -> Iterator[None]:
        """Give this thread an idle connection, if there is one, and take it back afterwards.

        The thread must not have connected yet, and must not use the database after the block.
        """
        while idle := self._take_oldest():
            if clock() - idle.since < MAX_IDLE_SECONDS:
                connections[database()] = idle.db
                break
            idle.db.close()
        try:
            yield
        finally:
            self._give_back(connection())

    def _give_back(self, db: BaseDatabaseWrapper) -> None:
        if not self._is_enabled or db.connection is None:
            db.close()
            return
        if not db.allow_thread_sharing:
            db.inc_thread_sharing()
        self._idle.append(_IdleConnection(db, since=clock()))

    def _take_oldest(self) -> _IdleConnection | None:
        try:
            return self._idle.popleft()
        except IndexError:
            return None


heartbeat_pool = HeartbeatPool()
