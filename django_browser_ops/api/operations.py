"""The public functions. Import them from ``django_browser_ops``.

Those that may call a backend import it late, so that a process that only enqueues never loads the
engine and the readers.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, Required, TypedDict, Unpack
from uuid import UUID

from asgiref.sync import sync_to_async
from django.db import transaction

from django_browser_ops.db.transactions import (
    database,
    refuse_open_transaction,
    short_transaction,
    write_first,
)
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.notifications import announce
from django_browser_ops.lifecycle.reserve import reserve
from django_browser_ops.models import Operation
from django_browser_ops.runner.dispatch import dispatch_on_commit
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.request import KINDS, Request
from django_browser_ops.values.result import Result
from django_browser_ops.values.text import parse_uuid


class Arguments(TypedDict, total=False):
    """The keyword arguments of ``enqueue``, which ``run`` and the async twins share."""

    actor_id: Required[str]
    run_id: Required[str]
    kind: Required[str]
    url: Required[str]
    budget: Budget | None
    idempotency_key: str | None
    instruction: str | None
    schema: Any
    max_bytes: int | None
    wait_for: str | None
    content: str
    capture: Iterable[str]
    scroll: int


def enqueue(**arguments: Unpack[Arguments]) -> Operation:
    """Reserve an operation, or attach to the one with this actor's key.

    Workers learn of it when the caller's transaction commits.
    """
    return _dispatched(_reserve(**arguments))


def run(**arguments: Unpack[Arguments]) -> Result:
    """Reserve an operation and perform it in this process, with no worker."""
    from django_browser_ops.runner.inline import perform_inline

    refuse_open_transaction("run()")
    return perform_inline(_reserve(**arguments))


def cancel(operation_id: UUID | str, *, actor_id: str) -> Operation:
    """Stop an operation. One that already has its result is left as it is."""
    with short_transaction():
        operation = _of_actor(operation_id, actor_id)
        cancelled = fencing.cancel(operation.pk)
    if cancelled:
        transaction.on_commit(partial(announce, operation.pk), using=database())
        _dispatched(operation)
    operation.refresh_from_db()
    return operation


def rerun(operation_id: UUID | str, *, actor_id: str) -> Operation:
    """Enqueue a new operation with the same request, linked to this one by ``rerun_of``."""
    with short_transaction():
        first = _of_actor(operation_id, actor_id)
        if first.kind not in KINDS:
            raise InvalidInput("An action or its preview is never run again. Propose it anew.")
        return _dispatched(
            reserve(first.request, actor_id=actor_id, run_id=first.run_id, rerun_of=first)
        )


def reconcile(operation_id: UUID | str) -> Operation:
    """Ask the backend now whether a lost or unconfirmed session is closed."""
    from django_browser_ops.runner.reaper import reconcile_now

    row = Operation.objects.filter(pk=(pk := parse_uuid("operation_id", operation_id)))
    reconcile_now(pk)
    if (operation := row.first()) is None:
        raise InvalidInput(f"operation_id: there is no operation {pk}.")
    return operation


async def aenqueue(**arguments: Unpack[Arguments]) -> Operation:
    return await sync_to_async(enqueue)(**arguments)


async def arun(**arguments: Unpack[Arguments]) -> Result:
    from django_browser_ops.runner.inline import in_own_thread

    return await in_own_thread(partial(run, **arguments))


async def acancel(operation_id: UUID | str, *, actor_id: str) -> Operation:
    return await sync_to_async(cancel)(operation_id, actor_id=actor_id)


def _reserve(
    *, actor_id: str, run_id: str, idempotency_key: str | None = None, **request: Any
) -> Operation:
    return reserve(
        Request.parse(**request), actor_id=actor_id, run_id=run_id, idempotency_key=idempotency_key
    )


def _dispatched(operation: Operation) -> Operation:
    dispatch_on_commit(operation.actor_id)
    return operation


def _of_actor(operation_id: UUID | str, actor_id: str) -> Operation:
    """One answer for a missing operation and for another actor's, so that ids cannot be probed."""
    row = Operation.objects.filter(pk=(pk := parse_uuid("operation_id", operation_id)))
    # No row lock: it would last as long as the caller's transaction, and stall the heartbeats.
    write_first(row)
    operation = row.first()
    if operation is None or operation.actor_id != actor_id:
        raise NotAuthorized(f"This actor has no operation {pk}.")
    return operation
