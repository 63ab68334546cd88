"""The job that queue messages name. Its dotted path is stored in Redis, so it stays here."""

from uuid import UUID

from django_browser_ops.crawling.visit import visits_of
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    close_stale_connections,
    drop_connection,
)
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.loop.loop import perform_here
from django_browser_ops.runner.attempt import lease_for_message
from django_browser_ops.runner.dispatch import dispatch, dispatch_after


def perform(operation_id: UUID | str, actor_id: str, run_id: str, request_digest: str) -> str:
    """Run an operation unless somebody already has, and return what happened.

    It is safe to call again. A message that does not match its operation raises ``NotAuthorized``.

    Args:
        operation_id: The operation to run.
        actor_id: The actor that the message says it belongs to.
        run_id: The run that the message says it belongs to.
        request_digest: The digest that the message says its request has.
    """
    close_stale_connections()
    try:
        lease = lease_for_message(operation_id, actor_id, run_id, request_digest)
    except DATABASE_TROUBLE:
        drop_connection()  # A worker's connection may have died since its last job.
        lease = lease_for_message(operation_id, actor_id, run_id, request_digest)
    # An actor has one message in the queue. This one is used up, so queue its next operation.
    dispatch(actor_id)
    if not isinstance(lease, Lease):
        return lease
    with borrowed_connections():
        visits = visits_of([lease.operation])
    ending = perform_here(lease, visits.get(lease.operation.pk))
    dispatch_after(lease.operation)
    return ending
