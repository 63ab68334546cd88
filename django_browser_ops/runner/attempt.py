"""One attempt at an operation: lease it, run the engine, and release it."""

import logging
from collections.abc import Callable
from functools import partial
from uuid import UUID

from ada_url import URL
from django.db.models import QuerySet
from django.utils import timezone

from django_browser_ops.conf import conf
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.prepared import Parameter, Prepared
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    drop_connection,
    refuse_open_transaction,
)
from django_browser_ops.engine.execution import Execution
from django_browser_ops.engine.records import Records, Visit
from django_browser_ops.errors import BrowserOpsError, FencedOut, NotAuthorized, SessionUnknown
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.action_log import StoredActionLog
from django_browser_ops.lifecycle.closure import confirm_closed
from django_browser_ops.lifecycle.heartbeat import heartbeat
from django_browser_ops.lifecycle.lease import Declined, Lease, acquire, declined
from django_browser_ops.lifecycle.notifications import notify, notify_overdue
from django_browser_ops.lifecycle.transitions import log_fields
from django_browser_ops.models import Operation
from django_browser_ops.models.states import State
from django_browser_ops.runner.contexts import backend_for, backend_of, build_context
from django_browser_ops.runner.dispatch import dispatch, dispatch_after
from django_browser_ops.runner.learned_selectors import ActorMemory
from django_browser_ops.runner.reaper import BATCH, reap
from django_browser_ops.runner.shared_sessions import take_turn
from django_browser_ops.runner.stored_logins import ActorLogin
from django_browser_ops.runtime.context_digest import context_digest
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.runtime.stand_in import stand_ins
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.result import Result

logger = logging.getLogger(__name__)

running: set[Lease] = set()
"""The leases that this process holds."""

VisitOf = Callable[[Operation], Visit | None]
"""Finds a crawl's part in an operation. Crawls are a layer above, so the caller provides it."""


@Prepared
def _brief(pk: Parameter) -> QuerySet[Operation]:
    fields = ("actor_id", "run_id", "request_digest", "kind", "state", "cancel_requested")
    return Operation.objects.filter(pk=pk).only(*fields)


def attempt(
    operation_id: UUID | str,
    actor_id: str,
    run_id: str,
    request_digest: str,
    *,
    visit_of: VisitOf | None = None,
) -> str:
    """Run an operation unless it was already leased, and return how the attempt ended.

    Unlike ``jobs.perform``, this leaves the caller's connections and cursors open.
    """
    try:
        lease = _lease(operation_id, actor_id, run_id, request_digest)
    except DATABASE_TROUBLE:
        # A worker's connection may have died since its last job.
        drop_connection()
        lease = _lease(operation_id, actor_id, run_id, request_digest)
    if isinstance(lease, Lease):
        return perform_leased(lease, visit_of)
    # An actor has one message in the queue. This one is used up, so queue its next operation.
    dispatch(actor_id)
    return lease


@borrowed_connections()
def perform_leased(lease: Lease, visit_of: VisitOf | None = None) -> str:
    """Run a leased operation to its end, send its signal, and return how it ended."""
    operation = lease.operation
    running.add(lease)
    try:
        with heartbeat(lease):
            dispatch(operation.actor_id)
            ending = _execute(lease, visit_of)
        dispatch_after(operation)
        if ending == State.RESERVED:
            return "deferred"
        _log(operation, ending)
        if ending == operation.state and operation.signal_due_at is not None:
            notify(operation.pk)
        return ending
    finally:
        running.discard(lease)


def abort(cause: str) -> list[Lease]:
    """Trip the switch of each operation that runs in this process, and return their leases."""
    leases = list(running)
    for lease in leases:
        lease.switch.trip(SessionUnknown(f"{cause}, so the outcome is unknown."))
    return leases


@borrowed_connections()
def _lease(operation_id: UUID | str, actor_id: str, run_id: str, digest: str) -> Lease | Declined:
    refuse_open_transaction("perform()")
    try:
        operation = _brief.first(pk=UUID(str(operation_id)))
    except ValueError:
        operation = None
    if operation is None:
        return "missing"
    message = (actor_id, run_id, digest)
    if message != (operation.actor_id, operation.run_id, operation.request_digest):
        raise NotAuthorized("The message does not match the operation's actor, run and request.")
    lease = declined(operation) or acquire(operation.pk, actor_id)
    if lease == "deferred" and _reap_before(operation):
        return acquire(operation.pk, actor_id)
    return lease


def _reap_before(operation: Operation) -> bool:
    """Reap the actors in a deferred operation's way, and return whether a session was closed."""
    actors = {operation.actor_id}
    if ahead := operation.waits_for:
        actors.update(Operation.objects.filter(pk=ahead).values_list("actor_id", flat=True))
    return sum(reap(actor_id=each).closed for each in actors) > 0


def _execute(lease: Lease, visit_of: VisitOf | None) -> str:
    execution = None
    try:
        visit = visit_of(lease.operation) if visit_of else None
        if execution := _prepare(lease, visit):
            execution.run()
        if lease.operation.state != State.RESERVED:
            lease.release(closed=not execution or execution.closed)
    except FencedOut:
        return _step_down(lease, fencing.LEASE_RAN_OUT, execution)
    except BaseException as error:
        _step_down(lease, f"The worker was stopped by {type(error).__name__}", execution)
        raise
    return str(lease.operation.state)


def _prepare(lease: Lease, visit: Visit | None) -> Execution | None:
    """Return the execution, or ``None`` if there is nothing to run.

    Then the context factory's error is stored, or an action has given its lease back.
    """
    operation = lease.operation
    request = operation.request
    lease.store_with_result = visit.store if visit else None
    budget = request.full_budget(conf.budget)
    lease.switch.limit_to(budget.max_seconds)
    try:
        context = build_context(operation)
    except BrowserOpsError as error:
        lease.store(Result.from_error(operation.pk, error), refused=[])
        return None
    if request.kind == "act" and not take_turn(lease, context):
        return None
    lease.context_digest = context_digest(context, request)
    budget = budget.tightened_by(context.budget or Budget())
    lease.switch.limit_to(budget.max_seconds)
    backend = backend_for(request, context, visit.sampler if visit else None)
    if backend is context.backend:
        lease.name_backend(backend.name)
    leased = LeasedOperation(
        id=operation.pk,
        request=request,
        context=context,
        budget=budget,
        switch=lease.switch,
        fence=operation.fence,
        usage=lease.usage,
        crawl_id=operation.crawl_id,
    )
    memory = ActorMemory(operation.actor_id)
    records = Records(
        lease=lease,
        action_log=StoredActionLog(lease),
        memory=memory,
        visit=visit,
        login=ActorLogin(leased) if request.login and not stand_ins else None,
        outages=DATABASE_TROUBLE,
    )
    return Execution(leased, backend, records, browser=partial(backend_of, context))


@borrowed_connections()
def _step_down(lease: Lease, cause: str, execution: Execution | None) -> str:
    """Give up the operation, if nobody has taken it yet, and report the session's closure."""
    operation = lease.operation
    try:
        lease.record_usage()
        fencing.abandon(operation, cause)
        if not execution or execution.closed:
            confirm_closed(operation.pk, "The fenced worker closed its session")
        notify_overdue(actor_id=operation.actor_id, limit=BATCH)
        cancelled = Operation.objects.filter(pk=operation.pk, cancel_requested=True).exists()
    except DATABASE_TROUBLE:
        drop_connection()  # The reaper does the same once the lease has expired.
        return "fenced_out"
    return "cancelled" if cancelled else "fenced_out"


def _log(operation: Operation, ending: str) -> None:
    # Only the host: a URL's path and query may hold a token.
    logger.info(
        "Operation %s: %s %s for %r: %s, %s in %.2f s",
        operation.pk,
        operation.kind,
        URL(operation.url).host,
        operation.actor_id,
        operation.error_code or operation.outcome or "no result",
        ending,
        (timezone.now() - (operation.started_at or operation.created_at)).total_seconds(),
        extra=log_fields(operation),
    )
