"""Database connections that one heartbeat leaves to the next.

Each heartbeat has a thread of its own, and so would connect anew. PostgreSQL forks for that.
"""

import contextlib
from collections import deque
from collections.abc import Iterator

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from django_browser_ops.db.transactions import connection, database
from django_browser_ops.egress.switch import clock

FRESH_SECONDS = 10
"""A connection that idled for longer may have been dropped silently, and would hang a renewal."""


class SpareConnections:
    def __init__(self) -> None:
        self._keeping = False
        self._idle: deque[tuple[float, BaseDatabaseWrapper]] = deque()

    @contextlib.contextmanager
    def kept(self) -> Iterator[None]:
        """Only within this are any kept: a web process or a test must be left with none open."""
        self._keeping = True
        try:
            yield
        finally:
            self._keeping = False
            while spare := self._pop():
                spare[1].close()

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[None]:
        """For a thread that has not connected yet, and ends after this."""
        while spare := self._pop():
            left_at, db = spare
            if clock() - left_at < FRESH_SECONDS:
                connections[database()] = db
                break
            db.close()
        try:
            yield
        finally:
            self._leave(connection())

    def _leave(self, db: BaseDatabaseWrapper) -> None:
        if not self._keeping or db.connection is None:
            db.close()
            return
        if not db.allow_thread_sharing:
            db.inc_thread_sharing()
        self._idle.append((clock(), db))

    def _pop(self) -> tuple[float, BaseDatabaseWrapper] | None:
        try:
            return self._idle.popleft()
        except IndexError:
            return None


spare_connections = SpareConnections()
