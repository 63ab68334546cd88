"""The order of an operation: check, start, work, store, end."""

import contextlib
import logging
import traceback
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime

from django_browser_ops.backends import Backend, Session
from django_browser_ops.backends.large_pages import StillPage
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds import HANDLERS, Findings
from django_browser_ops.engine.kinds.handler import ReadingHandler
from django_browser_ops.engine.records import Records, Visit
from django_browser_ops.engine.sessions import Sessions
from django_browser_ops.engine.signing_in import SignedInPage
from django_browser_ops.engine.turning import turn_pages
from django_browser_ops.errors import (
    BrowserOpsError,
    FencedOut,
    LoginRequired,
    NotAuthorized,
    ProviderError,
    SchemaMismatch,
    UnsupportedSecurityCapability,
)
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result import Result, Status
from django_browser_ops.values.urls import MAX_URL_LENGTH

logger = logging.getLogger(__name__)

MAX_REFUSED_HOSTS = 100

_CAPTURE_ABILITIES = {
    "html": "capture_html",
    "responses": "capture_responses",
    "download": "capture_downloads",
}


class Execution:
    """One operation's run through a backend. What it does on the page is its handler's job.

    Args:
        operation: What to do.
        backend: The backend that opens its page.
        records: Where its progress is stored.
        browser: Returns the backend that signs in, if that is another one.
    """

    def __init__(
        self,
        operation: LeasedOperation,
        backend: Backend,
        records: Records,
        *,
        browser: Callable[[], Backend] | None = None,
    ) -> None:
        self._operation = operation
        self._backend = backend
        self._browser = browser or (lambda: backend)
        self._records = records
        self._sessions = Sessions(records.lease, self._log)
        self._visit = records.visit
        self._has_had_turn = False
        self._handler = HANDLERS[operation.request.kind](operation, records)
        self._redactor = operation.redactor
        request, context = operation.request, operation.context
        self._redactor.add([*backend.secrets, *context.values_to_scrub(request)])
        self._redactor.spare(request.url)
        types_secrets = bool(context.secrets_typed_by(request))
        self._redactor.finds_tokens = operation.has_a_session or types_secrets

    @property
    def closed(self) -> bool:
        """Whether it is certain that no session is open. It is right also when ``run`` raises."""
        return self._sessions.closed

    def run(self) -> None:
        """Store exactly one result, or raise ``FencedOut``. Either way, end the session."""
        status = None
        try:
            findings = self._work()
            if (session := self._sessions.open) is None:
                assert findings.error
                self._records.lease.store(self._failure(findings.error), refused=[])
                return
            findings = self._survey(session, findings)
            if findings.error and session.current.url:
                # The first error is the one to report, whatever becomes of the captures.
                with contextlib.suppress(Exception):
                    self._handler.capture_after_failure(session)
            result = self._result(findings, session.current)
            refused = session.backend.refused(session=session.current)[:MAX_REFUSED_HOSTS]
            self._records.lease.store(result, refused=self._redactor.data(refused))
            status = result.status
        finally:
            self._sessions.end(status)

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
        if request.login and operation.login is None:
            raise NotAuthorized(f"The context has no login named {request.login!r}.")
        kinds = set(request.capture) - ({"image"} if capabilities.capture_image else set())
        captures = (_CAPTURE_ABILITIES.get(kind, "capture") for kind in sorted(kinds))
        optional = {
            "block_writes": request.steps,
            "upload": request.flow.files,
            "keep_logins": request.login,
        }
        for ability in (*self._handler.needs, *captures, *filter(optional.get, optional)):
            if not getattr(capabilities, ability):
                raise ProviderError(f"{name} cannot {ability.replace('_', ' ')}.")
        self._handler.check()
        if self._visit:
            self._visit.check(operation)
        request.check_steps(operation.budget)
        operation.context.source_policy.check_page(request.url)
        operation.switch.check()

    def _work(self) -> Findings:
        login = None
        try:
            self._check()
            if store := self._records.login:
                login = SignedInPage(self._operation, store, self._sessions, self._browser)
                login.open(self._backend, self._open)
            else:
                self._open(self._sessions.start(self._backend, self._operation))
        except Exception as error:
            return Findings(error=self._typed(error))
        session = self._sessions.open
        assert session
        has_steps = bool(self._operation.request.steps or self._operation.request.kind == "act")
        if login and has_steps:
            login.keep_renewals()
        try:
            findings = self._handler.run(session)
        except Exception as error:
            findings = self._handler.after_failure(session, self._typed(error))
        if login:
            login.keep_renewals(cookies_only=has_steps)
        return findings

    def _open(self, session: BudgetedSession) -> None:
        if self._visit and not self._has_had_turn:
            self._visit.take_turn(self._operation)
            self._has_had_turn = True
        self._handler.open(session)

    def _survey(self, session: BudgetedSession, findings: Findings) -> Findings:
        """Let the crawl see the page. One that lacks the data may still link to pages with it."""
        try:
            is_signed_out = isinstance(findings.error, LoginRequired)
            if self._visit and session.current.url and not is_signed_out:
                shown, findings = self._turn(self._visit, session, findings)
                self._visit.survey(session.current, shown.read, findings.data)
                self._visit.note_validators(session.backend.validators(session=session.current))
        except Exception as error:
            return findings if findings.error else Findings(error=self._typed(error))
        return findings

    def _turn(
        self, visit: Visit, session: BudgetedSession, findings: Findings
    ) -> tuple[BudgetedSession, Findings]:
        """Turn a listing's pages if the crawl says so. Return them as one, with its findings."""
        # After any other error, the steps may not have come so far as to block writes.
        was_read = findings.error is None or isinstance(findings.error, SchemaMismatch)
        if not was_read or (rules := visit.turning_rules()) is None:
            return session, findings
        assert isinstance(self._handler, ReadingHandler)
        first = session.current
        try:
            visit.note_turns(turns := turn_pages(session, rules))
        finally:
            session.current = first
        still = StillPage(turns.page, session.backend)
        shown = BudgetedSession(still, first, self._operation, self._records.lease)
        try:
            findings = self._handler.read(shown) if turns.count else findings
        except SchemaMismatch as error:
            findings = self._handler.after_failure(shown, error)
        is_cut = findings.truncated or turns.has_stopped or session.has_cut_a_capture
        return shown, replace(findings, truncated=is_cut)

    def _result(self, findings: Findings, session: Session) -> Result:
        if findings.error:
            result = self._failure(findings.error)
        else:
            status: Status = "truncated" if findings.truncated else "ok"
            result = Result(status=status, operation_id=self._operation.id)
        data, evidence = findings.data, findings.evidence
        if self._redactor.finds_tokens and {"html", "responses"} & {
            *self._operation.request.capture
        }:
            # A capture may have named a token that the page shows.
            data, evidence = self._redactor.data([data, evidence])
        return replace(
            result,
            data=data,
            evidence=evidence,
            dropped=findings.dropped,
            anchors=findings.anchors,
            warnings=list(self._operation.warnings),
            final_url=self._redactor.text(session.url)[:MAX_URL_LENGTH] or None,
            http_status=session.http_status,
            rendered=session.rendered and bool(session.url),
            captured_at=datetime.now(UTC),
        )

    def _failure(self, error: BrowserOpsError) -> Result:
        error.message = self._redactor.text(error.message)
        return Result.from_error(self._operation.id, error)

    def _typed(self, error: Exception) -> BrowserOpsError:
        if isinstance(error, FencedOut):
            raise error
        if isinstance(error, BrowserOpsError):
            return error
        self._log(error)
        message = f"The operation failed with {type(error).__name__}: {error}"
        return ProviderError(message, retryable=isinstance(error, self._records.outages))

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
