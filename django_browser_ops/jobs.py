"""The job that queue messages name. Its dotted path is stored in Redis, so it stays here."""

from uuid import UUID

from django_browser_ops.crawling.visit import visit_of
from django_browser_ops.db.transactions import close_stale_connections
from django_browser_ops.runner.attempt import attempt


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
    return attempt(operation_id, actor_id, run_id, request_digest, visit_of=visit_of)
