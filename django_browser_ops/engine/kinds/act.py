"""``kind="act"``: for each approved step, check its target, log it, dispatch it, confirm it."""

import contextlib
from collections import Counter
from dataclasses import replace
from typing import Any

from django_browser_ops.engine.bounds import fit_inspection
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.kinds.handler import Findings, Handler
from django_browser_ops.engine.stale_approval import StaleApprovalCheck
from django_browser_ops.engine.step_checks import check_length
from django_browser_ops.errors import BrowserOpsError, InvalidInput, SessionUnknown
from django_browser_ops.reading.actions.complaints import complaints
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.action import Action, record_of
from django_browser_ops.values.canonical import canonical_json
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.secrets import with_secrets


class Act(Handler):
    """Carries out approved steps, each at most once, and gives a receipt however they end."""

    needs = ("act",)
    _dispatched = 0
    _done = 0

    def check(self) -> None:
        self._approved = self.records.action_log.approved_targets()
        self._staleness = StaleApprovalCheck(self.operation, self._approved)

    def run(self, session: BudgetedSession) -> Findings:
        actions = self.operation.request.actions
        # What has changed already should stop the first step, not only the one it concerns.
        targets = Targets(snapshot := session.read())
        self._old_complaints = Counter(complaints(snapshot))
        for index, action in enumerate(actions):
            self._staleness.target(targets, index, done=0)
            self._with_secrets(action, self._approved[index].origin)
        for index, action in enumerate(actions):
            self._take(session, index, action)
        return self._receipt(session)

    def after_failure(self, session: BudgetedSession, error: BrowserOpsError) -> Findings:
        """After a dispatch no error is retryable, and an unconfirmed step is ``unknown``."""
        if self._dispatched > self._done:
            step = f"Step {self._dispatched} was dispatched, and its outcome is unknown."
            error = SessionUnknown(f"{step} {error.message}")
        else:
            error = type(error)(error.message, retryable=error.retryable and not self._dispatched)
        return replace(self._receipt(session), error=error)

    def _take(self, session: BudgetedSession, index: int, action: Action) -> None:
        staleness, log = self._staleness, self.records.action_log
        snapshot = session.read()
        # A hint that shows only between two fills, such as "Passwords differ", is no complaint.
        previous_and_this = self.operation.request.actions[index - 1 : index + 1] if index else ()
        if any(step.method in ("click", "press") for step in previous_and_this):
            self._warn_of_complaints(snapshot)
        target = staleness.target(Targets(snapshot), index, done=index)
        aimed = replace(action, selector=target.selector)
        with staleness.stale_if_unusable(index):
            origin = session.locate(aimed, to_act=True)
        # Again, because the page may have changed while its target became usable.
        targets = Targets(session.read())
        target = staleness.target(targets, index, done=index, origin=origin)
        if target.selector != aimed.selector:
            raise staleness.error(index, "the target moved")
        filled = self._with_secrets(aimed, origin)
        check_length(targets, index + 1, action, filled)
        self.operation.switch.check()
        log.record_dispatch(index + 1)
        self._dispatched += 1
        session.act(filled)
        log.confirm(index + 1)
        self._done += 1
        session.check_status()
        if failure := session.current.step_failure:
            raise InvalidInput(f"Step {index + 1} was dispatched, but {failure}")

    def _receipt(self, session: BudgetedSession) -> Findings:
        """Return the steps' outcomes, and as much of the page afterwards as can still be read."""
        operation = self.operation
        record = record_of(operation.request.actions, dispatched=self._dispatched, done=self._done)
        data: dict[str, Any] = {"steps": operation.redactor.data(record)}
        cut = False
        # A page that cannot be read must not lose what is known of the steps.
        with contextlib.suppress(Exception):
            operation.context.source_policy.check_page((snapshot := session.read()).url)
            if self._dispatched:
                self._warn_of_complaints(snapshot)
            page = inspect_page(snapshot)
            page = operation.redactor.data({key: page[key] for key in ("title", "markdown")})
            room = operation.budget.max_bytes - len(canonical_json(data | {"page": {}}))
            data["page"], cut = fit_inspection(page, room)
            session.capture("screenshot")
        return Findings(data=data, truncated=cut)

    def _warn_of_complaints(self, snapshot: Snapshot) -> None:
        for text in Counter(complaints(snapshot)) - self._old_complaints:
            self.operation.warn(WarningCode.SITE_COMPLAINED, f'The site said: "{text}"')

    def _with_secrets(self, action: Action, origin: str) -> Action:
        return with_secrets(action, self.operation.context.secrets, origin=origin)
