"""The order of an operation: check, start, work, store, end."""

import logging
import traceback
from datetime import UTC, datetime
from typing import Any

from django_browser_ops.backends import Backend
from django_browser_ops.engine.acting import Acting
from django_browser_ops.engine.journal import Journal, Permit
from django_browser_ops.engine.previewing import preview
from django_browser_ops.engine.steps import Findings, Steps
from django_browser_ops.errors import (
    BrowserOpsError,
    FencedOut,
    ProviderError,
    SessionUnknown,
    UnsupportedSecurityCapability,
)
from django_browser_ops.llm.learned.replay import Memory
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result import Result
from django_browser_ops.values.target import Target
from django_browser_ops.values.urls import MAX_URL_LENGTH

logger = logging.getLogger(__name__)

MAX_REFUSED_HOSTS = 100


class Execution:
    def __init__(
        self,
        operation: LeasedOperation,
        backend: Backend,
        journal: Journal,
        permit: Permit,
        memory: Memory | None = None,
    ) -> None:
        self.closed = True
        """Whether it is certain that no session is open. Kept up also when ``run`` raises."""
        self._operation = operation
        self._backend = backend
        self._journal = journal
        self._permit = permit
        self._memory = memory
        self._approved: list[Target] = []
        self._redactor = operation.redactor
        self._redactor.add([*backend.secrets, *operation.context.values_to_scrub()])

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
        request = operation.request
        needs = {"extract": request.schema, "capture": request.capture, "act": request.actions}
        for ability, needed in needs.items():
            if needed and not getattr(capabilities, ability):
                raise ProviderError(f"{name} cannot {ability}.")
        if request.kind == "act":
            self._approved = self._permit.approved_targets()
        request.check_steps(operation.budget)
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
        return Steps(self._backend, session, operation, self._journal, self._memory)

    def _work(self, steps: Steps) -> Result:
        kind = self._operation.request.kind
        try:
            steps.navigate()
            if kind == "act":
                return self._act(steps)
            findings = preview(steps) if kind == "preview" else self._read(steps)
            self._operation.switch.check()
        except Exception as error:
            return self._failure(error, **self._whereabouts(steps))
        return self._success(findings, steps)

    def _read(self, steps: Steps) -> Findings:
        request = self._operation.request
        findings = steps.inspect() if request.schema is None else steps.extract(request.schema)
        for kind in request.capture:
            steps.capture(kind)
        return findings

    def _act(self, steps: Steps) -> Result:
        acting = Acting(steps, self._permit, self._approved)
        try:
            acting.run()
        except Exception as error:
            failure = acting.explain(self._typed(error))
            return self._failure(failure, data=acting.receipt().data, **self._whereabouts(steps))
        return self._success(acting.receipt(), steps)

    def _success(self, findings: Findings, steps: Steps) -> Result:
        return Result(
            status="truncated" if findings.truncated else "ok",
            operation_id=self._operation.id,
            data=findings.data,
            evidence=findings.evidence,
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
            "dropped": self._redactor.data(steps.dropped),
        }

    def _failure(self, error: Exception, **known: Any) -> Result:
        typed = self._typed(error)
        typed.message = self._redactor.text(typed.message)
        return Result.from_error(self._operation.id, typed, **known)

    def _typed(self, error: Exception) -> BrowserOpsError:
        if isinstance(error, FencedOut):
            raise error
        if isinstance(error, BrowserOpsError):
            return error
        self._log(error)
        return ProviderError(f"The operation failed with {type(error).__name__}: {error}")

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
