"""Short transactions that behave alike on SQLite and PostgreSQL, on the routed database."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from typing import Any, TypeVar

from django.apps import apps
from django.db import (
    InterfaceError,
    InternalError,
    OperationalError,
    connections,
    router,
    transaction,
)
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import DateTimeField, ExpressionWrapper, Model, QuerySet
from django.db.models.functions import Now

from django_browser_ops.conf import conf
from django_browser_ops.errors import InvalidInput

M = TypeVar("M", bound=Model)

# InternalError is raised when PostgreSQL ends a transaction that was idle for too long.
DATABASE_TROUBLE = (OperationalError, InterfaceError, InternalError)
LOCK_TIMEOUT_MILLISECONDS = 2_000


def database() -> str:
    """Return the alias of the database that holds the app's tables."""
    return router.db_for_write(apps.get_model("django_browser_ops", "Operation"))


def connection() -> BaseDatabaseWrapper:
    return connections[database()]


@lru_cache
def from_now(seconds: float) -> ExpressionWrapper:  # type: ignore[type-arg]
    """Return an expression for a time on the database's clock, the only one all workers share."""
    return ExpressionWrapper(Now() + timedelta(seconds=seconds), output_field=DateTimeField())


@contextmanager
def short_transaction() -> Iterator[None]:
    """Open a transaction that cannot block others for long, even if this process freezes in it."""
    db = connection()
    outermost = not db.in_atomic_block
    with transaction.atomic(using=db.alias):
        if outermost and db.vendor == "postgresql":
            with db.cursor() as cursor:
                cursor.execute(
                    "SELECT set_config('idle_in_transaction_session_timeout', %s, true),"
                    " set_config('lock_timeout', %s, true)",
                    [str(_idle_timeout()), str(lock_timeout())],
                )
        yield


def _idle_timeout() -> int:
    return int(min(max(conf.lease_seconds / 2, 1), 5) * 1000)


def lock_timeout() -> int:
    """Return the milliseconds to wait for a lock: longer than a frozen process can hold one."""
    return _idle_timeout() + LOCK_TIMEOUT_MILLISECONDS


def lock(row: QuerySet[M], *, skip_locked: bool = False) -> M | None:
    """Lock and return the one row of a query, or ``None`` if it is missing or was skipped."""
    write_first()
    return next(iter(row.select_for_update(skip_locked=skip_locked)), None)


def write_first() -> None:
    """Take SQLite's write lock with a statement that changes nothing.

    SQLite waits for that lock only in a transaction that has not read yet; otherwise it fails at
    once.
    """
    if not connection().features.has_select_for_update:
        with connection().cursor() as cursor:
            cursor.execute("UPDATE django_browser_ops_actor SET actor_id = actor_id WHERE 0")


def is_busy(error: Exception) -> bool:
    """Return whether SQLite gave up waiting for another writer. Asking again may succeed."""
    return isinstance(error, OperationalError) and "database is locked" in str(error)


def is_out_of_reach(error: Exception) -> bool:
    """Return whether any other statement would have met this error too."""
    return is_busy(error) or connection().connection is None or not connection().is_usable()


@contextmanager
def unless_busy() -> Iterator[None]:
    """Skip one look of a polling loop if SQLite is busy."""
    try:
        yield
    except OperationalError as error:
        if not is_busy(error) or connection().in_atomic_block:
            raise


def drop_connection() -> None:
    """Close the connection after a database error, so that the next query opens a new one."""
    if not connection().in_atomic_block:
        connection().close()


def close_stale_connections() -> None:
    """Close old connections to other databases between jobs, as Django does between requests.

    The app's own connection is replaced only when it fails.
    """
    for other in connections.all(initialized_only=True):
        if other.alias != database() and not other.in_atomic_block:
            other.close_if_unusable_or_obsolete()


def refuse_open_transaction(call: str) -> None:
    """Raise ``InvalidInput`` inside a transaction, unless it is a test case's own."""
    db = connection()
    blocks: list[Any] = db.atomic_blocks
    if any(not block._from_testcase for block in blocks) or not (blocks or db.get_autocommit()):
        raise InvalidInput(
            f"{call} cannot be used inside an open transaction, where nobody else sees the "
            "operation. Call it after the commit; with ATOMIC_REQUESTS, mark the view with "
            "@transaction.non_atomic_requests, or use enqueue() and operation_finished."
        )
