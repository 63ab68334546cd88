"""Performing an operation in the caller's own process, for ``run``."""

import time

from django_browser_ops.conf import conf
from django_browser_ops.delivery.courier import Courier
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.notifications import notify
from django_browser_ops.loop.loop import Loop
from django_browser_ops.loop.scopes import OneOperation
from django_browser_ops.models import Operation
from django_browser_ops.models.operation import outcome_of
from django_browser_ops.runner.attempt import abort
from django_browser_ops.runner.dispatch import dispatch_after
from django_browser_ops.values.result import Result

__all__ = ["abort", "perform_inline"]


def perform_inline(
    operation: Operation, *, will_return: bool = False, delivers: bool = False
) -> Result:
    """Perform a submitted operation in this process, and return its result.

    Raises ``TimeoutError`` if it gets no slot, or if another worker has it for too long. One that
    has not started is then cancelled, unless it has a key or the caller ``will_return`` for it.
    With ``delivers``, each of its notices is tried once before the result is returned.
    """
    # Long enough for a similar operation to finish, or for a dead worker's slot to be recovered.
    timeout = operation.request.full_budget(conf.budget).max_seconds + 2 * conf.lease_seconds
    deadline = time.monotonic() + timeout
    Loop(OneOperation(operation)).run(
        until=lambda: time.monotonic() >= deadline or outcome_of(operation.pk) != ""
    )
    dispatch_after(operation)
    operation.refresh_from_db()
    if result := operation.result:
        if delivers:
            Courier().deliver_waiting(operation.pk)
        return result
    if operation.started_at is None and not (will_return or operation.idempotency_key):
        # Nobody can come back for it, and there may be no worker to end it.
        fencing.cancel(operation.pk, cause="Cancelled, as run() found no free slot")
        notify(operation.pk)
    reason = "another worker has it" if operation.started_at else "its actor has no free slot"
    if operation.waits_for:
        reason = "it waits for another action with the same login or cookies"
    raise TimeoutError(f"Operation {operation.pk} has no result after {timeout:g} s: {reason}.")
