"""The checked change of an operation's state, and the event that records it."""

import logging
from dataclasses import replace
from typing import Any

from django.utils import timezone

from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import from_now
from django_browser_ops.models import Event, Operation, StoredResult
from django_browser_ops.models.states import TRANSITIONS, State
from django_browser_ops.values.action import record_of
from django_browser_ops.values.result import Result

logger = logging.getLogger(__name__)


def move(operation: Operation, to: State, cause: str, **changes: Any) -> bool:
    """Move an operation whose fence and state are still as they were read, and record the event.

    Call it in a transaction. ``operation`` itself is left as it is, since that may yet fail.
    """
    event = event_of(operation, to, cause, fence=changes.get("fence", operation.fence))
    row = Operation.objects.filter(pk=operation.pk, fence=operation.fence, state=operation.state)
    if moved := bool(row.update(state=to, **changes)):
        event.save(force_insert=True)
    return moved


def event_of(
    operation: Operation, to: State, cause: str, *, fence: int, after: str | None = None
) -> Event:
    """Return the unsaved event of a change from the operation's state, or from ``after``."""
    if to not in TRANSITIONS[origin := after or operation.state]:
        raise RuntimeError(f"An operation cannot go from {origin} to {to}.")
    extra = log_fields(operation) | {"fence": fence}
    logger.debug("Operation %s goes to %s: %r", operation.pk, to, cause, extra=extra)
    return Event(operation_id=operation.pk, state=to, fence=fence, cause=cause)


def result_row(operation: Operation, result: Result) -> StoredResult:
    """Return the unsaved row of a result. Insert it in the transaction of ``result_fields``."""
    if operation.kind == "act" and result.data is None:
        # However it ended, even before it had a page, an action's result lists its steps.
        dispatched, done = operation.steps_dispatched, operation.steps_done
        steps = record_of(operation.request.actions_with_params, dispatched=dispatched, done=done)
        result = replace(result, data={"steps": steps})
    return StoredResult.of(result)


def result_fields(operation: Operation, result: Result) -> dict[str, Any]:
    """Return the field values that sum up a result and make ``operation_finished`` due."""
    now, started_at = timezone.now(), operation.started_at
    return {
        "outcome": result.status,
        "error_code": result.error.code if result.error else "",
        "has_warnings": bool(result.warnings),
        "finished_at": now,
        "seconds": started_at and max((now - started_at).total_seconds(), 0),
        "signal_due_at": from_now(conf.lease_seconds),
    }


def log_fields(operation: Operation) -> dict[str, Any]:
    """Return the ``extra`` fields of a log record about an operation."""
    return {
        "operation_id": str(operation.pk),
        "actor_id": operation.actor_id,
        "fence": operation.fence,
    }
