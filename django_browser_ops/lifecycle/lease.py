"""The lease: one worker's exclusive right to run an operation, for a limited time."""

import os
import socket
import time
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import asdict
from functools import partial
from typing import Any, Literal
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.db.models.functions import Greatest, Now
from django.utils import timezone

from django_browser_ops.conf import conf
from django_browser_ops.db.group_commit import commit_with_others
from django_browser_ops.db.pooling import borrowed_connections, release_connections
from django_browser_ops.db.prepared import Parameter, Prepared
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    connection,
    drop_connection,
    from_now,
    short_transaction,
)
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.errors import FencedOut
from django_browser_ops.lifecycle import turns
from django_browser_ops.lifecycle.notifications import needs_notifying
from django_browser_ops.lifecycle.transitions import (
    as_read,
    move,
    result_fields,
    result_row,
    still_leased,
)
from django_browser_ops.models import Actor, Artifact, Event, Operation
from django_browser_ops.models.backlog import slots_held
from django_browser_ops.models.polled_queries import fence_of
from django_browser_ops.models.states import LEASED, SETTLED, State
from django_browser_ops.runtime.stand_in import own_pool
from django_browser_ops.runtime.usage import Usage
from django_browser_ops.values.budget import LIMITS
from django_browser_ops.values.files import CapturedFile
from django_browser_ops.values.result import Result

Declined = Literal["missing", "cancelled", "terminal", "attached", "deferred"]
"""Why no lease was given. ``terminal``: the operation is closed. ``attached``: it was leased
before. ``deferred``: no slot or lock is free now, or it is not the action's turn, so ask again
later."""

_RETRY_SECONDS = 0.1
_UNCHANGED = {"actor_id": F("actor_id")}
_UNEXPIRED = Q(lease_expires_at__gt=Now())


@Prepared
def _actor(pk: Parameter) -> QuerySet[Actor]:
    return Actor.objects.filter(pk=pk).select_for_update()


@Prepared
def _actor_if_free(pk: Parameter) -> QuerySet[Actor]:
    return Actor.objects.filter(pk=pk).select_for_update(skip_locked=True)


@Prepared
def _operation(pk: Parameter) -> QuerySet[Operation]:
    return Operation.objects.filter(pk=pk).select_for_update()


@Prepared
def _operation_if_free(pk: Parameter) -> QuerySet[Operation]:
    return Operation.objects.filter(pk=pk).select_for_update(skip_locked=True)


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def declined(operation: Operation) -> Declined | None:
    """Return why an operation cannot be leased even if its actor has a free slot, or ``None``."""
    if operation.cancel_requested:
        return "cancelled"
    if operation.state in SETTLED:
        return "terminal"
    return None if operation.state == State.RESERVED else "attached"


def acquire(operation_id: UUID, actor_id: str, *, skip_locked: bool = False) -> "Lease | Declined":
    """Lease a reserved operation if its actor has a free slot, or return why it was declined."""
    # Inside a test case's transaction no other connection sees the row: none can renew the
    # lease, and none can take it away.
    unseen = connection().in_atomic_block
    seconds = LIMITS["max_seconds"].highest if unseen else conf.lease_seconds
    return commit_with_others(lambda: _acquire(operation_id, actor_id, seconds, skip_locked))


def _acquire(
    operation_id: UUID, actor_id: str, seconds: float, skip_locked: bool
) -> "Lease | Declined":
    with short_transaction():
        if not _hold_actor(actor_id, skip_locked=skip_locked):
            return "deferred"
        operation = (_operation_if_free if skip_locked else _operation).first(pk=operation_id)
        if operation is None:
            return "deferred" if skip_locked else "missing"
        if reason := declined(operation):
            return reason
        if operation.worker not in ("", own_pool()):
            return "deferred"
        if slots_held(actor_id) >= operation.max_concurrent:
            return "deferred"
        if operation.kind == "act" and turns.must_wait(operation):
            return "deferred"
        lease = Lease(operation, DeadMansSwitch(lease_until=clock() + seconds))
        changes = {
            "fence": operation.fence + 1,
            "worker": worker_name(),
            "started_at": timezone.now(),
        }
        cause = f"Leased by {worker_name()}"
        move(operation, State.STARTING, cause, lease_expires_at=from_now(seconds), **changes)
    lease.update_in_memory(state=State.STARTING, **changes)
    return lease


def _hold_actor(actor_id: str, *, skip_locked: bool) -> bool:
    def hold() -> bool:
        if not connection().features.has_select_for_update:  # See `write_first`.
            return bool(_actor.update(_UNCHANGED, pk=actor_id))
        return bool((_actor_if_free if skip_locked else _actor).first(pk=actor_id))

    if hold():
        return True
    if not Actor.objects.filter(pk=actor_id).exists():
        Actor.objects.bulk_create([Actor(pk=actor_id)], ignore_conflicts=True)
    return hold()


class Lease:
    """A worker's hold on one operation, through which it makes all its writes.

    A write raises ``FencedOut`` if the operation was fenced or the lease has expired.
    """

    def __init__(self, operation: Operation, switch: DeadMansSwitch) -> None:
        self.operation = operation
        self.switch = switch
        self.usage = Usage()
        self.store_with_result: Callable[[Result], None] | None = None
        """Makes further writes in the transaction that stores the result."""
        self.context_digest = ""
        """Stored with the result, so that ``max_age`` gives it only to a like context."""
        self._artifacts: list[Artifact] = []

    def name_backend(self, name: str) -> None:
        self._commit(lambda: still_leased.update({"backend": name}, **as_read(self.operation)))

    def take_turn(self, marks: Collection[str]) -> bool:
        """Take the turn of an action whose session has these marks, or else give the lease back."""
        is_its_turn = False

        def attempt() -> bool:
            nonlocal is_its_turn
            with short_transaction():
                is_its_turn = turns.take(self.operation, marks)
            return True

        self._commit(attempt)
        if not is_its_turn:
            self.give_back()
        return is_its_turn

    def give_back(self) -> None:
        """Free the slot of an action that has started no session. It is leased again later."""
        unleased = {"started_at": None, "lease_expires_at": None}
        pool = self.operation.request.pool
        self._move(State.RESERVED, "Waits for its turn on the site", worker=pool, **unleased)

    def record_progress(
        self, cause: str, *, check: Callable[[], object] | None = None, **changes: Any
    ) -> None:
        """Record progress within a state, unless ``check`` raises in the same transaction."""
        operation = self.operation

        def attempt() -> bool:
            with short_transaction():
                if not self._row.filter(_UNEXPIRED).update(**changes):
                    return False
                if check:
                    check()
                event = {"state": operation.state, "fence": operation.fence, "cause": cause}
                Event.objects.create(operation_id=operation.pk, **event)
            return True

        self._commit(attempt)
        self.update_in_memory(**changes)

    def session_started(self, *, backend: str, session_id: str) -> None:
        session = {"backend": backend, "session_id": session_id}
        if self.operation.state == State.ACTIVE:  # Signing in takes a session of its own.
            self.record_progress("Next session started", check=None, **session)
        else:
            self._move(State.ACTIVE, "Session started", **session)

    def save_artifact(self, file: CapturedFile) -> None:
        """Save a file now. Its row is written with the result, so that both appear or neither."""
        self._artifacts.append(Artifact.saved(file, operation_id=self.operation.pk))

    def store(self, result: Result, *, refused: list[str]) -> None:
        """Store the result, its artifacts and the refused hosts, and move on to ``closing``."""
        cause = f"Result stored: {result.error.code if result.error else result.status}"
        changes = result_fields(self.operation, result) | asdict(self.usage)
        changes["context_digest"] = self.context_digest
        row = result_row(self.operation, result)
        also: list[Callable[[], object]] = [partial(row.save, force_insert=True)]
        if self._artifacts:
            also.append(partial(Artifact.objects.bulk_create, self._artifacts))
        if self.store_with_result:
            also.append(partial(self.store_with_result, result))
        self._move(State.CLOSING, cause, *also, refused_hosts=refused, **changes)
        self.update_in_memory(stored_result=row)

    def release(self, *, closed: bool) -> None:
        """End the lease. Unless the session is ``closed``, the operation keeps its slot."""
        if not closed:
            state = State.UNKNOWN if self.operation.outcome == "unknown" else State.CLEANUP_PENDING
            self._move(state, "The session's closure is not confirmed", reconcile_due_at=Now())
        elif needs_notifying(self.operation):
            self._move(State.CLOSED, "Session closed")
        else:
            self._move(State.CLOSED, "Session closed", signal_due_at=None)

    def renew(self) -> bool:
        """Extend the lease, and return whether it was still held."""
        lease_until = clock() + conf.lease_seconds
        held = self._row.filter(_UNEXPIRED, state__in=LEASED)
        if not held.update(lease_expires_at=from_now(conf.lease_seconds), **self._spent()):
            return False
        self.switch.renew(lease_until)
        return True

    def record_usage(self) -> None:
        """Store what was spent on a model, even after fencing: the provider bills it anyway."""
        if self.usage.model_calls:
            Operation.objects.filter(pk=self.operation.pk).update(**self._spent())

    def is_held(self) -> bool:
        return fence_of(self.operation.pk) == self.operation.fence

    def lose(self) -> FencedOut:
        """Trip the switch because the lease is gone, and return the error to raise."""
        reason = FencedOut("The operation was cancelled, or its lease ran out.")
        self.switch.trip(reason)
        return reason

    def update_in_memory(self, **changes: Any) -> None:
        """Copy committed changes to the operation in memory."""
        for name, value in changes.items():
            setattr(self.operation, name, value)

    @property
    def _row(self) -> QuerySet[Operation]:
        return Operation.objects.filter(pk=self.operation.pk, fence=self.operation.fence)

    def _spent(self) -> dict[str, Greatest]:
        # A slow heartbeat must not overwrite the final counts with earlier ones.
        return {name: Greatest(name, count) for name, count in asdict(self.usage).items() if count}

    def _move(self, to: State, cause: str, *also: Callable[[], object], **changes: Any) -> None:
        """Move the operation, and make the writes in ``also`` in the same transaction."""

        def attempt() -> bool:
            with short_transaction() if also else nullcontext():
                moved = move(self.operation, to, cause, still_leased, **changes)
                if moved:
                    for write in also:
                        write()
            # An earlier try may have been committed just as its connection broke.
            return moved or self._row.filter(state=to).exists()

        self._commit(attempt)
        self.update_in_memory(state=to, **changes)

    def _commit(self, attempt: Callable[[], object]) -> None:
        """Run a write, retrying after database errors for as long as the lease lasts."""
        release_connections()  # The host's backend or storage may have taken one.
        while not self.switch.lease_lapsed:
            try:
                with borrowed_connections():
                    if commit_with_others(attempt):
                        return
                break
            except DATABASE_TROUBLE:
                if connection().in_atomic_block:
                    raise
                drop_connection()
                time.sleep(_RETRY_SECONDS)
        raise self.lose()
