"""The lease: one worker's exclusive right to run an operation, for a limited time."""

import logging
import os
import socket
import time
from collections.abc import Callable, Collection
from dataclasses import asdict
from typing import Any

from django.db.models.functions import Greatest, Now

from django_browser_ops.db.pooling import release_connections
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    connection,
    drop_connection,
    short_transaction,
    write_first,
)
from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import FencedOut
from django_browser_ops.lifecycle import turns, writes
from django_browser_ops.lifecycle.notifications import needs_notifying
from django_browser_ops.lifecycle.transitions import event_of, log_fields, result_fields, result_row
from django_browser_ops.lifecycle.writes import Write
from django_browser_ops.models import Artifact, Event, Operation
from django_browser_ops.models.states import State
from django_browser_ops.runtime.usage import Usage
from django_browser_ops.values.files import CapturedFile
from django_browser_ops.values.result import Result

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 0.1


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


@in_shared_thread("operations")
def _commit_alone(write: Write) -> bool | None:
    with short_transaction():
        write_first()
        return writes.make([write]).get(write)


class Lease:
    """A worker's hold on one operation, through which it makes all its writes.

    A write raises ``FencedOut`` if the operation was fenced or the lease has expired.

    Attributes:
        commit: Commits a write, and returns whether the lease held, or ``None`` to try again.
        writes_once: Whether all is written when the lease is released. That will do for a fetch,
            whose session cannot outlive its process and closes at once.
        context_digest: Stored with the result, so that ``max_age`` gives it only to a like context.
    """

    def __init__(self, operation: Operation, switch: DeadMansSwitch) -> None:
        self.operation = operation
        self.switch = switch
        self.usage = Usage()
        self.commit: Callable[[Write], bool | None] = _commit_alone
        self.writes_once = False
        self.context_digest = ""
        self._artifacts: list[Artifact] = []
        self._write = Write(operation, switch)

    def name_backend(self, name: str) -> None:
        self._write.changes["backend"] = name
        self.flush()

    def take_turn(self, marks: Collection[str]) -> bool:
        """Take the turn of an action whose session has these marks, or else give the lease back."""
        is_its_turn = False

        @in_shared_thread("operations")
        def attempt() -> bool:
            nonlocal is_its_turn
            with short_transaction():
                is_its_turn = turns.take(self.operation, marks)
            return True

        self._retry(attempt)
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
        row = Operation.objects.filter(pk=operation.pk, fence=operation.fence)

        @in_shared_thread("operations")
        def attempt() -> bool:
            with short_transaction():
                if not row.filter(lease_expires_at__gt=Now()).update(**changes):
                    return False
                if check:
                    check()
                event = {"state": operation.state, "fence": operation.fence, "cause": cause}
                Event.objects.create(operation_id=operation.pk, **event)
            return True

        self.flush()
        self._retry(attempt)
        vars(operation).update(changes)

    def session_started(self, *, backend: str, session_id: str) -> None:
        session = {"backend": backend, "session_id": session_id}
        if self._write.state == State.ACTIVE:  # Signing in takes a session of its own.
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
        write = self._write
        write.result, write.artifacts = result, self._artifacts
        write.stored_result = result_row(self.operation, result)
        self._move(State.CLOSING, cause, refused_hosts=refused, **changes)

    def release(self, *, closed: bool) -> None:
        """End the lease. Unless the session is ``closed``, the operation keeps its slot."""
        self.writes_once = False
        outcome = self._write.changes.get("outcome", self.operation.outcome)
        if not closed:
            state = State.UNKNOWN if outcome == "unknown" else State.CLEANUP_PENDING
            self._move(state, "The session's closure is not confirmed", reconcile_due_at=Now())
        elif needs_notifying(self.operation.kind, outcome):
            self._move(State.CLOSED, "Session closed")
        else:
            self._move(State.CLOSED, "Session closed", signal_due_at=None)

    def flush(self) -> None:
        """Commit what has not been written yet."""
        if (write := self._write).changes:
            self._retry(lambda: self.commit(write))
            write.note_committed()
            self._write = Write(self.operation, self.switch)

    def record_usage(self) -> None:
        """Store what was spent on a model, even after fencing: the provider bills it anyway."""
        if self.usage.model_calls:
            # A slow heartbeat must not overwrite the final counts with earlier ones.
            spent = {name: Greatest(name, count) for name, count in asdict(self.usage).items()}
            Operation.objects.filter(pk=self.operation.pk).update(**spent)

    def lose(self) -> FencedOut:
        """Trip the switch because the lease is gone, and return the error to raise."""
        reason = FencedOut("The operation was cancelled, or its lease ran out.")
        self.switch.trip(reason)
        return reason

    def _move(self, to: State, cause: str, **changes: Any) -> None:
        operation, write = self.operation, self._write
        write.events.append(
            event_of(operation, to, cause, fence=operation.fence, after=write.state)
        )
        write.changes |= changes | {"state": to}
        if not self.writes_once:
            self.flush()

    def _retry(self, attempt: Callable[[], bool | None]) -> None:
        """Make a write, again after a database error, for as long as the lease lasts."""
        release_connections()  # The host's backend or storage may have taken one.
        operation, is_logged = self.operation, False
        while not self.switch.lease_lapsed:
            try:
                if is_made := attempt():
                    return
                if is_made is not None:
                    break
            except DATABASE_TROUBLE as error:
                if connection().in_atomic_block:
                    raise
                if not is_logged:
                    message = f"Operation %s: a write raised {type(error).__name__}; trying again."
                    logger.warning(message, operation.pk, extra=log_fields(operation))
                    is_logged = True
                drop_connection()
            time.sleep(_RETRY_SECONDS)
        raise self.lose()
