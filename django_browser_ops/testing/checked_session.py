"""One session of the backend under test."""

from typing import Any

from django_browser_ops.backends import Backend, Session, UnsettledOperation
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action

_CLOSURES = ("closed", "active", "cleanup_pending", "unknown")


def expect(condition: object, message: str) -> None:
    # Not `assert`, which pytest does not rewrite here and `python -O` removes.
    __tracebackhide__ = True
    if not condition:
        raise AssertionError(message)


class CheckedSession:
    """Calls a backend for one session, and fails the test if it raises an untyped error."""

    def __init__(self, backend: Backend, operation: LeasedOperation) -> None:
        self.backend = backend
        self.operation = operation
        self.ended = False
        self.session: Session = self._typed("start", context=operation.context, operation=operation)

    def call(self, method: str, **arguments: Any) -> Any:
        return self._typed(method, session=self.session, operation=self.operation, **arguments)

    def error_of(self, method: str, **arguments: Any) -> BrowserOpsError | None:
        try:
            self.call(method, **arguments)
        except BrowserOpsError as error:
            return error
        return None

    def expect_error(
        self, kind: type[BrowserOpsError], when: str, method: str, /, **arguments: Any
    ) -> None:
        error = self.error_of(method, **arguments)
        outcome = f"raised {error!r}" if error else "returned"
        message = f"{method}() must raise {kind.__name__} when {when}, but it {outcome}."
        expect(isinstance(error, kind), message)

    def expect_refusal(self, capability: str, **arguments: Any) -> None:
        when = f"capabilities.{capability} is False"
        self.expect_error(BrowserOpsError, when, capability, **arguments)

    def navigate(self) -> None:
        self.session = self.call("navigate", url=self.operation.request.url)

    def act(self, action: Action) -> None:
        self.call("locate", action=action, to_act=True)
        self.session = self.call("act", action=action)

    def end(self) -> bool:
        """End the session if it is open, and return whether the backend confirmed its closure."""
        was_open, self.ended = not self.ended, True
        return was_open and self.call("end_session") is True

    def reconcile(self) -> str:
        operation = UnsettledOperation(
            id=self.operation.id,
            session_id=self.session.id,
            lease_is_over=self.operation.switch.lease_lapsed,
        )
        try:
            closure = self._typed("reconcile", operation=operation)
        except BrowserOpsError:
            return "unknown"
        allowed = _CLOSURES if self.backend.capabilities.reconcile else ("unknown",)
        message = f"With its capabilities, reconcile() may give {allowed}, not {closure!r}."
        expect(closure in allowed, message)
        return str(closure)

    def _typed(self, method: str, **arguments: Any) -> Any:
        try:
            return getattr(self.backend, method)(**arguments)
        except BrowserOpsError:
            raise
        except Exception as error:
            raise AssertionError(
                f"{method}() raised {type(error).__name__}, which is not a BrowserOpsError."
            ) from error
