"""Sending ``operation_finished`` and ``approval_requested``, each at least once.

The write that stores a result also sets ``signal_due_at``, and sending the signal clears it. If a
process dies in between, the reaper finds the signal overdue and sends it.
"""

from uuid import UUID

from django.db.models.functions import Now

from django_browser_ops.conf import conf
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    drop_connection,
    from_now,
)
from django_browser_ops.models import Approval, Operation
from django_browser_ops.models.approval import OPEN
from django_browser_ops.models.crawl_states import Role
from django_browser_ops.models.states import LEASED
from django_browser_ops.signals import approval_requested, operation_finished, send_safely

_CRAWL_FILES = (Role.ROBOTS, Role.SITEMAP, "revalidate")
"""The host did not ask for these, and its receivers would look for a page's data."""
_AWAITS_REVIEW = ("preview", "ok")


def needs_notifying(kind: str, outcome: str) -> bool:
    """Return whether any receiver may want an operation's signals. If not, none is sent."""
    is_wanted = operation_finished.has_listeners(Operation) and kind not in _CRAWL_FILES
    return is_wanted or (kind, outcome) == _AWAITS_REVIEW


@in_shared_thread("signals")
def notify(operation_id: UUID) -> None:
    """Send the operation's signals if they are still due, and record that they were sent."""
    row = Operation.objects.filter(pk=operation_id, signal_due_at__isnull=False)
    try:
        with borrowed_connections():  # A receiver may be slow.
            operation = row.first()
        if operation:
            _send(operation)
            row.update(signal_due_at=None)
    except DATABASE_TROUBLE:
        drop_connection()  # The signal stays due, so the reaper sends it.


@in_shared_thread("signals")
def notify_overdue(*, actor_id: str | None, limit: int) -> int:
    """Send the signals that other processes failed to send, and return how many there were.

    Each is first postponed by a lease's time, so that two reapers don't both send it.
    """
    overdue = Operation.objects.filter(signal_due_at__lte=Now()).exclude(state__in=LEASED)
    overdue = overdue.order_by("signal_due_at")  # Unordered, SQLite 3.54 reads the whole table.
    if actor_id is not None:
        overdue = overdue.filter(actor_id=actor_id)
    sent = 0
    for operation_id in list(overdue.values_list("pk", flat=True)[:limit]):
        if overdue.filter(pk=operation_id).update(signal_due_at=from_now(conf.lease_seconds)):
            notify(operation_id)
            sent += 1
    return sent


def _send(operation: Operation) -> None:
    if operation.kind not in _CRAWL_FILES:
        send_safely(operation_finished, Operation, operation=operation)
    if (operation.kind, operation.outcome) == _AWAITS_REVIEW:
        with borrowed_connections():
            approvals = list(Approval.objects.filter(OPEN, preview=operation))
        for approval in approvals:
            send_safely(approval_requested, Approval, approval=approval)
