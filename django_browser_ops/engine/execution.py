"""The order of an operation: check, start, work, store, end."""

import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from django_browser_ops.backends import Backend, LeasedOperation
from django_browser_ops.engine.journal import Journal
from django_browser_ops.engine.redaction import Redactor, secrets_of
from django_browser_ops.engine.steps import Steps
from django_browser_ops.errors import (
    BrowserOpsError,
    FencedOut,
    ProviderError,
    SessionUnknown,
    UnsupportedSecurityCapability,
)
from django_browser_ops.values.result import Result
from django_browser_ops.values.urls import MAX_URL_LENGTH

logger = logging.getLogger(__name__)

MAX_REFUSED_HOSTS = 100


class Execution:
    def __init__(self, operation: LeasedOperation, backend: Backend, journal: Journal) -> None:
        self.closed = True
        """Whether it is certain that no session is open. Kept up also when ``run`` raises."""
        self._operation = operation
        self._backend = backend
        self._journal = journal
        self._redactor = Redactor([*backend.secrets, *secrets_of(operation.context)])

    def run(self) -> None:
        """Store exactly one result, or raise ``FencedOut``. Either way, end the session."""
        try:
            self._check()
            steps = self._start()
        except Exception as error:
            self._journal.store(self._failure(error), refused=[])
            return
        try:
            session_id = self._redactor.text(steps.session.id)
            self._journal.session_started(backend=self._backend.name, session_id=session_id)
            result = self._work(steps)
            refused = self._backend.refused(session=steps.session)[:MAX_REFUSED_HOSTS]
            self._journal.store(result, refused=self._redactor.data(refused))
        finally:
            self._end(steps)

    def _check(self) -> None:
        operation, capabilities = self._operation, self._backend.capabilities
        name = type(self._backend).__name__
        if not capabilities.enforces_egress:
            raise UnsupportedSecurityCapability(
                f"{name} does not enforce the egress policy, so it may not open a page."
            )
        if operation.request.kind == "extract" and not capabilities.extract:
            raise ProviderError(f"{name} cannot extract.")
        if operation.request.capture and not capabilities.capture:
            raise ProviderError(f"{name} cannot capture.")
        operation.context.source_policy.check_page(operation.request.url)
        operation.switch.check()

    def _start(self) -> Steps:
        operation = self._operation
        self.closed = False
        try:
            session = self._backend.start(context=operation.context, operation=operation)
        except BrowserOpsError as error:
            self.closed = not isinstance(error, SessionUnknown)
            raise
        return Steps(self._backend, session, operation, self._redactor)

    def _work(self, steps: Steps) -> Result:
        schema = self._operation.request.schema
        try:
            steps.navigate()
            reading = steps.inspect() if schema is None else steps.extract(schema)
            for kind in self._operation.request.capture:
                if file := steps.capture(kind):
                    self._journal.keep(file)
            self._operation.switch.check()
        except Exception as error:
            return self._failure(error, **self._whereabouts(steps))
        return Result(
            status="truncated" if reading.truncated else "ok",
            operation_id=self._operation.id,
            data=reading.data,
            evidence=reading.evidence,
            **self._whereabouts(steps),
        )

    def _end(self, steps: Steps) -> None:
        try:
            confirmed = self._backend.end_session(session=steps.session, operation=self._operation)
            self.closed = confirmed is True
        except Exception as error:
            self._log(error)

    def _whereabouts(self, steps: Steps) -> dict[str, Any]:
        return {
            "final_url": self._redactor.text(steps.session.url)[:MAX_URL_LENGTH] or None,
            "http_status": steps.session.http_status,
            "captured_at": datetime.now(UTC),
        }

    def _failure(self, error: Exception, **known: Any) -> Result:
        if isinstance(error, FencedOut):
            raise error
        if not isinstance(error, BrowserOpsError):
            self._log(error)
            error = ProviderError(f"The operation failed with {type(error).__name__}: {error}")
        error.message = self._redactor.text(error.message)
        return Result.from_error(self._operation.id, error, **known)

    def _log(self, error: Exception) -> None:
        # Not exc_info, which would go to the log unscrubbed.
        trace = self._redactor.text("".join(traceback.format_exception(error)))
        operation = self._operation
        fields = {
            "operation_id": str(operation.id),
            "actor_id": operation.context.actor_id,
            "fence": operation.fence,
        }
        logger.error("Operation %s failed unexpectedly.\n%s", operation.id, trace, extra=fields)
