"""Sending ``operation_finished`` at least once. The debt is stored with the result."""

import logging
from uuid import UUID

from django.db.models.functions import Now

from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    drop_connection,
    from_now,
)
from django_browser_ops.lifecycle.transitions import log_fields
from django_browser_ops.models import Approval, Operation
from django_browser_ops.models.approval import OPEN
from django_browser_ops.models.states import LEASED
from django_browser_ops.signals import approval_requested, operation_finished

logger = logging.getLogger(__name__)


def has_audience(operation: Operation) -> bool:
    """Whether announcing it may reach anybody. If not, its debt can be dropped unpaid."""
    return operation_finished.has_listeners(Operation) or _awaits_review(operation)


def announce(operation_id: UUID) -> None:
    row = Operation.objects.filter(pk=operation_id, signal_due_at__isnull=False)
    try:
        if operation := row.first():
            _send(operation)
            row.update(signal_due_at=None)
    except DATABASE_TROUBLE:
        drop_connection()  # The debt stays, for the reaper.


def announce_overdue(*, actor_id: str | None, limit: int) -> int:
    """Send what others owed and did not send. Each is claimed for a lease's time first."""
    overdue = Operation.objects.filter(signal_due_at__lte=Now()).exclude(state__in=LEASED)
    if actor_id is not None:
        overdue = overdue.filter(actor_id=actor_id)
    sent = 0
    for operation_id in list(overdue.values_list("pk", flat=True)[:limit]):
        if overdue.filter(pk=operation_id).update(signal_due_at=from_now(conf.lease_seconds)):
            announce(operation_id)
            sent += 1
    return sent


def _awaits_review(operation: Operation) -> bool:
    return operation.kind == "preview" and operation.outcome == "ok"


def _send(operation: Operation) -> None:
    try:
        # Django logs a receiver's failure, and goes on to the next.
        operation_finished.send_robust(Operation, operation=operation)
        if _awaits_review(operation):
            for approval in Approval.objects.filter(OPEN, preview=operation):
                approval_requested.send_robust(Approval, approval=approval)
    except AttributeError:
        # Its logging fails in turn when that receiver has no __qualname__, as with a partial.
        message = "Operation %s: a receiver of its signal failed."
        logger.exception(message, operation.pk, extra=log_fields(operation))
