"""The order of an operation: check, start, work, store, end."""

import contextlib
import logging
import traceback
from dataclasses import replace
from datetime import UTC, datetime

from django_browser_ops.backends import Backend, Session
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds import HANDLERS, Findings
from django_browser_ops.engine.records import Records
from django_browser_ops.errors import (
    BrowserOpsError,
    FencedOut,
    ProviderError,
    SessionUnknown,
    UnsupportedSecurityCapability,
)
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result import Result, Status
from django_browser_ops.values.urls import MAX_URL_LENGTH

logger = logging.getLogger(__name__)

MAX_REFUSED_HOSTS = 100

_CAPTURE_ABILITIES = {"html": "capture_html", "responses": "capture_responses"}


class Execution:
    """One operation's run through a backend. What it does on the page is its handler's job."""

    def __init__(self, operation: LeasedOperation, backend: Backend, records: Records) -> None:
        self.closed = True
        """Whether it is certain that no session is open. It is right also when ``run`` raises."""
        self._operation = operation
        self._backend = backend
        self._lease = records.lease
        self._visit = records.visit
        self._handler = HANDLERS[operation.request.kind](operation, records)
        self._redactor = operation.redactor
        self._redactor.add([*backend.secrets, *operation.context.values_to_scrub()])

    def run(self) -> None:
        """Store exactly one result, or raise ``FencedOut``. Either way, end the session."""
        try:
            self._check()
            session = self._start()
        except Exception as error:
            self._lease.store(self._failure(self._typed(error)), refused=[])
            return
        status = None
        try:
            session_id = self._redactor.text(session.current.id)
            self._lease.session_started(backend=self._backend.name, session_id=session_id)
            findings = self._survey(session, self._work(session))
            if findings.error and session.current.url:
                # The first error is the one to report, whatever becomes of the captures.
                with contextlib.suppress(Exception):
                    self._handler.capture_after_failure(session)
            result = self._result(findings, session.current)
            refused = self._backend.refused(session=session.current)[:MAX_REFUSED_HOSTS]
            self._lease.store(result, refused=self._redactor.data(refused))
            status = result.status
        finally:
            self._end(session.current, status)

    def _check(self) -> None:
        operation, capabilities = self._operation, self._backend.capabilities
        name = type(self._backend).__name__
        if not capabilities.enforces_egress:
            raise UnsupportedSecurityCapability(
                f"{name} does not enforce the egress policy, so it may not open a page."
            )
        if ignored := " and ".join(capabilities.ignored_options(operation.context)):
            raise UnsupportedSecurityCapability(
                f"{name} would ignore the context's {ignored}, so it may not open a page."
            )
        request = operation.request
        kinds = set(request.capture) - ({"image"} if capabilities.capture_image else set())
        captures = (_CAPTURE_ABILITIES.get(kind, "capture") for kind in sorted(kinds))
        for ability in (*self._handler.needs, *captures):
            if not getattr(capabilities, ability):
                raise ProviderError(f"{name} cannot {ability.replace('_', ' ')}.")
        self._handler.check()
        request.check_steps(operation.budget)
        operation.context.source_policy.check_page(request.url)
        operation.switch.check()

    def _start(self) -> BudgetedSession:
        operation = self._operation
        self.closed = False
        try:
            session = self._backend.start(context=operation.context, operation=operation)
        except BrowserOpsError as error:
            self.closed = not isinstance(error, SessionUnknown)
            raise
        return BudgetedSession(self._backend, session, operation, self._lease)

    def _work(self, session: BudgetedSession) -> Findings:
        try:
            if self._visit:
                self._visit.take_turn(self._operation)
            self._handler.open(session)
        except Exception as error:
            return Findings(error=self._typed(error))
        try:
            return self._handler.run(session)
        except Exception as error:
            return self._handler.after_failure(session, self._typed(error))

    def _survey(self, session: BudgetedSession, findings: Findings) -> Findings:
        """Let the crawl see the page. One that lacks the data may still link to pages with it."""
        try:
            if self._visit and session.current.url:
                self._visit.survey(session.current, session.read)
        except Exception as error:
            return findings if findings.error else Findings(error=self._typed(error))
        return findings

    def _result(self, findings: Findings, session: Session) -> Result:
        if findings.error:
            result = self._failure(findings.error)
        else:
            status: Status = "truncated" if findings.truncated else "ok"
            result = Result(status=status, operation_id=self._operation.id)
        return replace(
            result,
            data=findings.data,
            evidence=findings.evidence,
            dropped=findings.dropped,
            anchors=findings.anchors,
            warnings=list(self._operation.warnings),
            final_url=self._redactor.text(session.url)[:MAX_URL_LENGTH] or None,
            http_status=session.http_status,
            rendered=session.rendered and bool(session.url),
            captured_at=datetime.now(UTC),
        )

    def _end(self, session: Session, status: Status | None) -> None:
        operation = replace(self._operation, status=status)
        try:
            confirmed = self._backend.end_session(session=session, operation=operation)
            self.closed = confirmed is True
        except Exception as error:
            self._log(error)

    def _failure(self, error: BrowserOpsError) -> Result:
        error.message = self._redactor.text(error.message)
        return Result.from_error(self._operation.id, error)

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
