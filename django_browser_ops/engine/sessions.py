"""Starts and ends an operation's sessions. It has one, unless it has to sign in."""

from collections.abc import Callable
from dataclasses import replace

from django_browser_ops.backends import Backend
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.records import LeaseWriter
from django_browser_ops.errors import BrowserOpsError, SessionUnknown
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result import Status


class Sessions:
    """Holds the one session that is open at a time.

    Args:
        lease: Where each start is recorded.
        log: Is told of an error in ending a session.
    """

    def __init__(self, lease: LeaseWriter, log: Callable[[Exception], None]) -> None:
        self.open: BudgetedSession | None = None
        self.closed = True
        """Whether it is certain that no session is open."""
        self._lease = lease
        self._log = log

    def start(self, backend: Backend, operation: LeasedOperation) -> BudgetedSession:
        self.end()
        if not self.closed:
            raise SessionUnknown("The session before could not be confirmed closed.")
        self.closed = False
        try:
            started = backend.start(context=operation.context, operation=operation)
        except BrowserOpsError as error:
            self.closed = not isinstance(error, SessionUnknown)
            raise
        self.open = BudgetedSession(backend, started, operation, self._lease)
        session_id = operation.redactor.text(started.id)
        self._lease.session_started(backend=backend.name, session_id=session_id)
        return self.open

    def end(self, status: Status | None = None) -> None:
        """End the open session, if there is one. ``status`` is that of the stored result."""
        session, self.open = self.open, None
        if session is None:
            return
        operation = replace(session.operation, status=status)
        try:
            confirmed = session.backend.end_session(session=session.current, operation=operation)
            self.closed = confirmed is True
        except Exception as error:
            self._log(error)
