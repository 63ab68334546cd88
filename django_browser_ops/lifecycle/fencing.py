"""Taking an operation away from its worker: by cancelling it, or because the worker is lost.

To fence an operation is to raise its ``fence`` counter. Every write of a worker requires the value
that it leased with, so none succeeds afterwards.
"""

from typing import Any
from uuid import UUID

from django.db.models import Q
from django.db.models.functions import Now

from django_browser_ops.db.transactions import lock, short_transaction
from django_browser_ops.delivery.notices import note_result
from django_browser_ops.errors import BrowserOpsError, Cancelled, SessionUnknown
from django_browser_ops.lifecycle.transitions import move, result_fields, result_row
from django_browser_ops.models import Operation
from django_browser_ops.models.operation import LEASE_EXPIRED
from django_browser_ops.models.states import LEASED, State
from django_browser_ops.values.result import Result

LEASE_RAN_OUT = "The worker's lease ran out"


def cancel(operation_id: UUID, *, cause: str = "Cancelled") -> bool:
    """Cancel an operation that has no result yet, and return whether it was cancelled."""
    with short_transaction():
        operation = lock(Operation.objects.filter(pk=operation_id, outcome=""))
        if operation is None:
            return False
        error: BrowserOpsError = Cancelled("The operation was cancelled.")
        if step := operation.steps_dispatched:
            error = SessionUnknown(f"It was cancelled after step {step} had been dispatched.")
        result = Result.from_error(operation.pk, error)
        changes = result_fields(operation, result)
        changes["cancel_requested"] = True
        _store(operation, result)
        if operation.state == State.RESERVED:
            return move(operation, State.CANCELLED, cause, **changes)
        # A live worker closes its own session. The backend is asked only once the lease expires.
        changes["reconcile_due_at"] = operation.lease_expires_at
        return _fence(operation, State.CLEANUP_PENDING, cause, changes)


def expire(operation_id: UUID) -> bool:
    """Fence an operation whose lease has run out."""
    return _give_up(Q(pk=operation_id) & LEASE_EXPIRED, LEASE_RAN_OUT)


def abandon(operation: Operation, cause: str) -> bool:
    """Fence an operation on behalf of the worker that holds it, and cannot go on."""
    return _give_up(Q(pk=operation.pk, fence=operation.fence, state__in=LEASED), cause)


def _give_up(condition: Q, cause: str) -> bool:
    with short_transaction():
        operation = lock(Operation.objects.filter(condition), skip_locked=True)
        if operation is None:
            return False
        # The lost worker will not send the signal, so it is due at once.
        due = {"reconcile_due_at": Now(), "signal_due_at": Now()}
        if operation.outcome:
            return _fence(operation, State.CLEANUP_PENDING, cause, due)
        error = SessionUnknown(f"{cause} before a result was stored, so the outcome is unknown.")
        result = Result.from_error(operation.pk, error)
        _store(operation, result)
        return _fence(operation, State.UNKNOWN, cause, result_fields(operation, result) | due)


def _store(operation: Operation, result: Result) -> None:
    result_row(operation, result).save(force_insert=True)
    note_result(operation, result)


def _fence(operation: Operation, to: State, cause: str, changes: dict[str, Any]) -> bool:
    # The lease's expiry stays as it was: it is the time by which the worker's gate is shut.
    return move(operation, to, cause, fence=operation.fence + 1, **changes)
