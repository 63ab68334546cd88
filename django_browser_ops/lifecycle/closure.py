"""Settling an operation that no worker holds, once its session is known to be closed."""

from datetime import timedelta
from uuid import UUID

from django.db.models.functions import Now

from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import lock, short_transaction
from django_browser_ops.lifecycle.transitions import move
from django_browser_ops.models import Operation
from django_browser_ops.models.states import UNCONFIRMED, State

LONGEST_MARGIN_SECONDS = 5
LONGEST_BACK_OFF_SECONDS = 900


def confirm_closed(operation_id: UUID, cause: str) -> bool:
    """Free the operation's slot. Its result, ``unknown`` or not, stays as it is."""
    with short_transaction():
        operation = lock(Operation.objects.filter(pk=operation_id, state__in=UNCONFIRMED))
        if operation is None:
            return False
        final = State.CANCELLED if operation.cancel_requested else State.CLOSED
        return move(operation, final, cause, reconcile_due_at=None)


def begin_reconciling(operation: Operation) -> bool | None:
    """Claim this attempt to reconcile for the calling reaper, and schedule the next.

    Returns whether the lease has been over for a safe margin, or ``None`` if another reaper came
    first.
    """
    attempts = operation.reconcile_attempts
    row = Operation.objects.filter(
        pk=operation.pk, state__in=UNCONFIRMED, reconcile_attempts=attempts
    )
    found = row.annotate(now=Now()).values_list("now", "lease_expires_at").first()
    if found is None:
        return None
    now, lease_expires_at = found
    margin = min(conf.lease_seconds / 4, LONGEST_MARGIN_SECONDS)
    over_at = (lease_expires_at or now) + timedelta(seconds=margin)
    due = now + timedelta(seconds=min(2 ** min(attempts, 16), LONGEST_BACK_OFF_SECONDS))
    is_over: bool = now >= over_at
    changed = row.update(
        reconcile_attempts=attempts + 1, reconcile_due_at=due if is_over else min(due, over_at)
    )
    return is_over if changed else None
