"""Giving connections back to Django's connection pool (``"OPTIONS": {"pool": ...}``).

A thread keeps its connection until it closes it, and a pool is often smaller than the number of
threads that wait for a browser or for work. A connection without a pool is never closed here.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper

from django_browser_ops.db.transactions import DATABASE_TROUBLE

_SESSION_STATE = """
    SELECT EXISTS (SELECT FROM pg_cursors WHERE is_holdable)
        OR EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())
"""


@contextmanager
def borrowed_connections() -> Iterator[None]:
    """Give back the pooled connections that this block takes. It is also a decorator."""
    before = _pooled()
    try:
        yield
    finally:
        for db in _pooled():
            if db not in before and _is_outside_transaction(db):
                db.close()


def release_connections() -> None:
    """Give back the pooled connections that the host's code took, before this thread waits.

    One stays if the host still needs that very connection: for a transaction, for the cursor of
    ``QuerySet.iterator()``, or for an advisory lock.
    """
    for db in _pooled():
        if _is_outside_transaction(db) and not _has_session_state(db):
            db.close()


def _pooled() -> list[BaseDatabaseWrapper]:
    """Return the connections that this thread has taken from a pool."""
    return [
        db
        for db in connections.all(initialized_only=True)
        if db.connection is not None and getattr(db, "pool", None)
    ]


def _is_outside_transaction(db: BaseDatabaseWrapper) -> bool:
    return not db.in_atomic_block and db.get_autocommit()


def _has_session_state(db: BaseDatabaseWrapper) -> bool:
    if db.vendor == "postgresql":
        with suppress(*DATABASE_TROUBLE), db.cursor() as cursor:
            cursor.execute(_SESSION_STATE)
            return bool(cursor.fetchone()[0])
    return False
