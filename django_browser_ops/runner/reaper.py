"""The reaper, which recovers operations whose worker was lost. Any process may run it."""

import contextlib
import logging
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from django_browser_ops.backends import Backend, UnsettledOperation
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.closure import begin_reconciling, confirm_closed
from django_browser_ops.lifecycle.notifications import notify_overdue
from django_browser_ops.lifecycle.transitions import log_fields
from django_browser_ops.models import Operation
from django_browser_ops.models.operation import LEASE_EXPIRED
from django_browser_ops.models.states import UNCONFIRMED
from django_browser_ops.runner.contexts import backend_of, build_context, default_backend
from django_browser_ops.runner.dispatch import dispatch_after

logger = logging.getLogger(__name__)

BATCH = 1_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Reaped:
    """The counts of one pass: leases fenced, sessions confirmed closed and signals sent."""

    expired: int
    closed: int
    notified: int


def reap(*, actor_id: str | None = None) -> Reaped:
    """Fence expired leases, reconcile unconfirmed sessions, and send overdue signals.

    Fencing comes first: until then, a worker could still open a session that a backend has just
    reported closed.
    """
    expired = fence_expired(actor_id=actor_id)
    closed = reconcile_due(actor_id=actor_id)
    notified = send_overdue_signals(actor_id=actor_id)
    return Reaped(expired=expired, closed=closed, notified=notified)


def fence_expired(*, actor_id: str | None = None) -> int:
    """Fence the operations whose lease has run out, and return how many there were."""
    return sum(map(_expire, _batch(LEASE_EXPIRED, actor_id)))


def reconcile_due(*, actor_id: str | None = None) -> int:
    """Ask backends about the unconfirmed sessions that are due, and return how many are closed."""
    due = Q(state__in=UNCONFIRMED, reconcile_due_at__lte=Now())
    return sum(map(_reconcile, _batch(due, actor_id)))


def send_overdue_signals(*, actor_id: str | None = None) -> int:
    return notify_overdue(actor_id=actor_id, limit=BATCH)


def reconcile_now(operation_id: UUID) -> None:
    """Reap one operation, without waiting for its back-off."""
    row = Operation.objects.filter(pk=operation_id)
    fencing.expire(operation_id)
    if operation := row.filter(state__in=UNCONFIRMED).first():
        _reconcile(operation)
        notify_overdue(actor_id=operation.actor_id, limit=BATCH)


def _batch(condition: Q, actor_id: str | None) -> list[Operation]:
    # The order keeps SQLite on the index after ANALYZE has told it that most rows share a state.
    operations = Operation.objects.filter(condition).order_by("state", "lane", "actor_id")
    if actor_id is not None:
        operations = operations.filter(actor_id=actor_id)
    return list(operations.defer("request_json")[:BATCH])


def _expire(operation: Operation) -> bool:
    if fenced := fencing.expire(operation.pk):
        message = "Operation %s: its worker %s is lost."
        logger.warning(message, operation.pk, operation.worker, extra=log_fields(operation))
    return fenced


def _reconcile(operation: Operation) -> bool:
    """Ask the backend whether the session is closed. If so, free the slot and return ``True``."""
    lease_is_over = begin_reconciling(operation)
    if lease_is_over is None:
        return False
    unsettled = UnsettledOperation(
        id=operation.pk, session_id=operation.session_id, lease_is_over=lease_is_over
    )
    try:
        backend = _backend_of(operation)
        closure = backend.reconcile(operation=unsettled)
    except Exception as error:
        message = "Operation %s: reconciling failed with %s."
        logger.warning(message, operation.pk, type(error).__name__, extra=log_fields(operation))
        return False
    cause = f"{type(backend).__name__} confirmed that the session is closed"
    if closure != "closed" or not confirm_closed(operation.pk, cause):
        return False
    dispatch_after(operation)
    return True


def _backend_of(operation: Operation) -> Backend:
    """Return the backend that ran an operation.

    The context factory's instance is preferred, since it holds any credentials. Failing that, a new
    one is made from the stored dotted path.
    """
    # A host's backend is recorded before it starts. No name means the default one, or no session.
    if operation.backend in ("", default_backend().name):
        return default_backend()
    with contextlib.suppress(BrowserOpsError):
        backend = backend_of(build_context(operation))
        if backend.name == operation.backend:
            return backend
    backend_class = import_string(operation.backend)
    if not issubclass(backend_class, Backend):
        raise TypeError(f"{operation.backend} is not a Backend")
    return backend_class()  # type: ignore[no-any-return]
