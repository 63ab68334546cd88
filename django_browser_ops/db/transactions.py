"""Short transactions that behave alike on SQLite and PostgreSQL, on the routed database."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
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
from django.db.models import DateTimeField, ExpressionWrapper, F, Model, QuerySet
from django.db.models.functions import Now

from django_browser_ops.conf import conf
from django_browser_ops.errors import InvalidInput

M = TypeVar("M", bound=Model)

# InternalError is how PostgreSQL's end to an idle transaction arrives.
DATABASE_TROUBLE = (OperationalError, InterfaceError, InternalError)
LOCK_TIMEOUT_MILLISECONDS = 2_000


def database() -> str:
    return router.db_for_write(apps.get_model("django_browser_ops", "Operation"))


def connection() -> BaseDatabaseWrapper:
    return connections[database()]


def from_now(seconds: float) -> ExpressionWrapper:  # type: ignore[type-arg]
    """A moment on the database's clock, the only one that all workers share."""
    return ExpressionWrapper(Now() + timedelta(seconds=seconds), output_field=DateTimeField())


@contextmanager
def short_transaction() -> Iterator[None]:
    """A transaction that cannot stall others for long, even if this process freezes inside it."""
    db = connection()
    outermost = not db.in_atomic_block
    with transaction.atomic(using=db.alias):
        if outermost and db.vendor == "postgresql":
            idle = int(min(max(conf.lease_seconds / 2, 1), 5) * 1000)
            with db.cursor() as cursor:
                cursor.execute(
                    "SELECT set_config('idle_in_transaction_session_timeout', %s, true),"
                    " set_config('lock_timeout', %s, true)",
                    [str(idle), str(idle + LOCK_TIMEOUT_MILLISECONDS)],
                )
        yield


def lock(row: QuerySet[M], *, skip_locked: bool = False) -> M | None:
    """Lock and return the one row of a query, or ``None`` if it is missing or was skipped."""
    write_first(row)
    return lock_another(row, skip_locked=skip_locked)


def lock_another(row: QuerySet[M], *, skip_locked: bool = False) -> M | None:
    """``lock``, in a transaction that holds a row already, and with it SQLite's one lock."""
    return next(iter(row.select_for_update(skip_locked=skip_locked)), None)


def hold(row: QuerySet[M], *, skip_locked: bool = False) -> bool:
    """``lock``, for a row that need not be read."""
    return write_first(row) or lock_another(row, skip_locked=skip_locked) is not None


def write_first(row: QuerySet[M]) -> bool:
    """Take SQLite's one lock. A transaction that has read first is refused it without a wait.

    Returns whether a row was written, which on other databases none is.
    """
    if connection().features.has_select_for_update:
        return False
    return bool(row.update(actor_id=F("actor_id")))


def drop_connection() -> None:
    """After trouble with the database, let the next query connect afresh."""
    if not connection().in_atomic_block:
        connection().close()


def close_stale_connections() -> None:
    """Between jobs, as Django does between requests. Our own is replaced only when it fails."""
    for other in connections.all(initialized_only=True):
        if other.alias != database() and not other.in_atomic_block:
            other.close_if_unusable_or_obsolete()


def refuse_open_transaction(call: str) -> None:
    db = connection()
    blocks: list[Any] = db.atomic_blocks
    if any(not block._from_testcase for block in blocks) or not (blocks or db.get_autocommit()):
        raise InvalidInput(
            f"{call} cannot be used inside an open transaction, where nobody else sees the "
            "operation. Call it after the commit; with ATOMIC_REQUESTS, mark the view with "
            "@transaction.non_atomic_requests, or use enqueue() and operation_finished."
        )
