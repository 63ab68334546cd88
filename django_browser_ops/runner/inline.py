"""Performing an operation in the caller's own process, for ``run``."""

import time
from collections.abc import Callable
from typing import TypeVar

from asgiref.sync import sync_to_async
from django.db import connections

from django_browser_ops.conf import conf
from django_browser_ops.db.polling import pauses
from django_browser_ops.db.transactions import connection
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.notifications import announce
from django_browser_ops.models import Operation
from django_browser_ops.models.polled_queries import outcome_of
from django_browser_ops.runner.attempt import attempt
from django_browser_ops.runner.reaper import reap
from django_browser_ops.values.result import Result

T = TypeVar("T")


def perform_inline(operation: Operation, *, will_return: bool = False) -> Result:
    """``will_return`` says that the caller can ask again for an operation that is left waiting."""
    # Long enough for a like operation to finish, or for a dead worker's slot to be recovered.
    timeout = operation.request.full_budget(conf.budget).max_seconds + 2 * conf.lease_seconds
    message = (operation.pk, operation.actor_id, operation.run_id, operation.request_digest)
    for pause in pauses(timeout):
        time.sleep(pause)
        if attempt(*message) == "attached":
            reap(actor_id=operation.actor_id)
        if outcome_of(operation.pk) != "":
            break
    operation.refresh_from_db()
    if result := operation.result:
        return result
    if operation.started_at is None and not (will_return or operation.idempotency_key):
        # Nobody can come back for it, and there may be no worker to end it.
        fencing.cancel(operation.pk, cause="Cancelled, as run() found no free slot")
        announce(operation.pk)
    reason = "another worker has it" if operation.started_at else "its actor has no free slot"
    raise TimeoutError(f"Operation {operation.pk} has no result after {timeout:g} s: {reason}.")


async def in_own_thread(work: Callable[[], T]) -> T:
    """Await work that performs an operation, without holding up Django's one shared thread."""

    def closing_connections() -> T:
        try:
            return work()
        finally:
            connections.close_all()

    # A transaction belongs to that thread: there, the work refuses it or joins a test's.
    if await sync_to_async(lambda: connection().in_atomic_block)():
        return await sync_to_async(work)()
    return await sync_to_async(closing_connections, thread_sensitive=False)()
