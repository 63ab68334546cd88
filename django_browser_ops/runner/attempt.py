"""One attempt at an operation: lease it, run the engine, and release it."""

import logging
import threading
from collections.abc import Iterable
from functools import partial
from uuid import UUID

from ada_url import URL
from django.utils import timezone

from django_browser_ops.backends import Backend
from django_browser_ops.backends.http.auto import AutoBackend
from django_browser_ops.backends.http.backend import HttpBackend
from django_browser_ops.conf import conf
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.shared_threads import in_shared_thread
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
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.lifecycle.leasing import Declined, acquire
from django_browser_ops.lifecycle.notifications import notify, notify_overdue
from django_browser_ops.lifecycle.transitions import log_fields
from django_browser_ops.models import Operation
from django_browser_ops.models.states import State
from django_browser_ops.runner.browser_places import BrowserPlace
from django_browser_ops.runner.contexts import backend_for, backend_of, build_context
from django_browser_ops.runner.learned_selectors import ActorMemory
from django_browser_ops.runner.reaper import BATCH, reap
from django_browser_ops.runner.shared_sessions import take_turn
from django_browser_ops.runner.stored_logins import ActorLogin
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.context_digest import context_digest
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.runtime.worker_pool import own_pool
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.result import Result

logger = logging.getLogger(__name__)

running: set[Lease] = set()
"""The leases that this process holds."""


@borrowed_connections()
def lease_for_message(
    operation_id: UUID | str, actor_id: str, run_id: str, digest: str
) -> Lease | Declined:
    """Lease the operation that a queue's message names, if the rest of the message is right."""
    refuse_open_transaction("perform()")
    try:
        row = Operation.objects.filter(pk=UUID(str(operation_id)))
    except ValueError:
        return "missing"
    if (found := row.values_list("pk", "actor_id", "run_id", "request_digest").first()) is None:
        return "missing"
    if found[1:] != (actor_id, run_id, digest):
        raise NotAuthorized("The message does not match the operation's actor, run and request.")
    return lease_named(found[0], actor_id)


def lease_named(operation_id: UUID, actor_id: str) -> Lease | Declined:
    """Lease one operation, after recovering any lost session that is in its way."""
    lease = acquire(operation_id, actor_id)
    if lease == "deferred" and _reap_before(operation_id):
        return acquire(operation_id, actor_id)
    return lease


def perform_leased(
    lease: Lease, visit: Visit | None = None, browsers: threading.Semaphore | None = None
) -> str:
    """Run a leased operation to its end, send its signal, and return how it ended.

    Args:
        lease: The lease.
        visit: Its crawl's part in it.
        browsers: The places for browser sessions, if it shares them with other operations.
    """
    operation = lease.operation
    running.add(lease)
    try:
        with heartbeat.keeping(lease):
            ending = _execute(lease, visit, BrowserPlace(lease, browsers))
        if ending == State.RESERVED:
            return "deferred"
        _log(operation, ending)
        if ending == operation.state and operation.signal_due_at is not None:
            notify(operation.pk)
        return ending
    finally:
        running.discard(lease)


def abort(cause: str, leases: Iterable[Lease] = running) -> None:
    """Trip the switch of these operations, by default of all that run in this process."""
    for lease in list(leases):
        operation = lease.operation
        logger.warning("Operation %s is aborted.", operation.pk, extra=log_fields(operation))
        lease.switch.trip(SessionUnknown(f"{cause}, so the outcome is unknown."))


def _reap_before(operation_id: UUID) -> bool:
    """Reap the actors in a deferred operation's way, and return whether a session was closed."""
    if (operation := Operation.objects.filter(pk=operation_id).first()) is None:
        return False
    actors = {operation.actor_id}
    if ahead := operation.waits_for:
        actors.update(Operation.objects.filter(pk=ahead).values_list("actor_id", flat=True))
    return sum(reap(actor_id=each).closed for each in actors) > 0


def _execute(lease: Lease, visit: Visit | None, place: BrowserPlace) -> str:
    execution = None
    try:
        with place:
            if execution := _prepare(lease, visit, place):
                execution.run()
        if lease.operation.state != State.RESERVED:
            lease.release(closed=not execution or execution.closed)
    except FencedOut:
        return _step_down(lease, fencing.LEASE_RAN_OUT, execution)
    except BaseException as error:
        _step_down(lease, f"The worker was stopped by {type(error).__name__}", execution)
        raise
    return str(lease.operation.state)


def _prepare(lease: Lease, visit: Visit | None, place: BrowserPlace) -> Execution | None:
    """Return the execution, or ``None`` if there is nothing to run.

    Then an error is stored, or an action has given its lease back.
    """
    operation = lease.operation
    request = operation.request
    budget = request.full_budget(conf.budget)
    lease.switch.limit_to(budget.max_seconds)
    try:
        context = build_context(operation)
        browser = partial(_hand_over, lease, place, context)
        backend = backend_for(request, context, browser, visit.sampler if visit else None)
        # Whoever has a login may have to sign in, and must then have a browser at once.
        lease.writes_once = backend is not context.backend and not request.login
        lease.writes_once &= isinstance(backend, HttpBackend | AutoBackend)
        if not lease.writes_once:
            place.take()
    except FencedOut:
        raise
    except BrowserOpsError as error:
        lease.store(Result.from_error(operation.pk, error), refused=[])
        return None
    if request.kind == "act" and not take_turn(lease, context):
        return None
    lease.context_digest = context_digest(context, request)
    budget = budget.tightened_by(context.budget or Budget())
    lease.switch.limit_to(budget.max_seconds)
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
        login=ActorLogin(leased) if request.login and own_pool().keeps_logins else None,
        outages=DATABASE_TROUBLE,
    )
    return Execution(leased, backend, records, browser=browser)


def _hand_over(lease: Lease, place: BrowserPlace, context: Context) -> Backend:
    """Return the browser for a fetch that needs one. From here on, each step is written."""
    lease.writes_once = False
    place.take()
    lease.flush()
    return backend_of(context)


def _step_down(lease: Lease, cause: str, execution: Execution | None) -> str:
    """Give up the operation, if nobody has taken it yet, and report the session's closure."""
    operation = lease.operation

    @in_shared_thread("operations")
    def give_up() -> bool:
        lease.record_usage()
        fencing.abandon(operation, cause)
        if not execution or execution.closed:
            confirm_closed(operation.pk, "The fenced worker closed its session")
        return Operation.objects.filter(pk=operation.pk, cancel_requested=True).exists()

    try:
        cancelled = give_up()
        notify_overdue(actor_id=operation.actor_id, limit=BATCH)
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
