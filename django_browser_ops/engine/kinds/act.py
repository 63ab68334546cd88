"""``kind="act"``: for each approved step, check its target, log it, dispatch it, confirm it."""

import contextlib
from collections import Counter
from dataclasses import replace
from functools import partial
from typing import Any

from django_browser_ops.engine.bounds import fit_inspection
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.guard import Guard, GuardedPage
from django_browser_ops.engine.kinds.handler import Findings, Handler
from django_browser_ops.engine.step_checks import check_value
from django_browser_ops.engine.unapproved_steps import patience_for, selector_of
from django_browser_ops.errors import BrowserOpsError, SessionUnknown
from django_browser_ops.reading.actions.complaints import complaints
from django_browser_ops.reading.actions.controls import Absent
from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.action import Action, record_of
from django_browser_ops.values.canonical import canonical_json
from django_browser_ops.values.flow import paying_step
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.secrets import with_secrets

CONFIRMATION_SECONDS = 10.0
_TRIES_TO_AIM = 3
"""A notice that appears meanwhile, such as "Saved", may shift the target's place in the markup."""


class Act(Handler):
    """Carries out approved steps, each at most once, and gives a receipt however they end."""

    needs = ("act",)
    _dispatched = 0
    _done = 0
    _has_kept_downloads = False

    def check(self) -> None:
        self._approved = self.records.action_log.approved_targets()
        self._guard = Guard(self.operation, self._approved)
        self.operation.question_checks.append(self._guard.objection_to)
        self.operation.uploads.update(self.records.action_log.approved_files())

    def run(self, session: BudgetedSession) -> Findings:
        request = self.operation.request
        session.finish_loading()
        session.settle()
        snapshot = session.read()
        self._old_complaints = Counter(complaints(snapshot))
        self._first_document = session.current.document
        self._confirmed_at_first = self._confirmation(snapshot)
        self._confirmed_before_sending = (self._first_document, self._confirmed_at_first)
        # What has changed already should stop the first step, not only the one it concerns.
        page = self._page(session, 0)
        for index, action in enumerate(request.actions):
            if self._approved[index].seen != "later":
                self._guard.check(page, index, done=0)
            self._with_secrets(action, self._approved[index].origin)
        for index, action in enumerate(request.actions):
            self._take(session, index, action)
        if request.flow.confirmed_by:
            self._await_confirmation(session)
        self._keep_downloads(session)
        return self._receipt(session)

    def after_failure(self, session: BudgetedSession, error: BrowserOpsError) -> Findings:
        """After a dispatch no error is retryable, and an unconfirmed step is ``unknown``."""
        if self._dispatched > self._done:
            step = f"Step {self._dispatched} was dispatched, and its outcome is unknown."
            error = SessionUnknown(f"{step} {error.message}")
        else:
            error = type(error)(error.message, retryable=error.retryable and not self._dispatched)
        if self._done:
            with contextlib.suppress(BrowserOpsError):  # The site may not give the file again.
                self._keep_downloads(session)
        return replace(self._receipt(session), error=error)

    def _take(self, session: BudgetedSession, index: int, action: Action) -> None:
        log = self.records.action_log
        # A hint that shows only between two fills, such as "Passwords differ", is no complaint.
        previous_and_this = self.operation.request.actions[index - 1 : index + 1] if index else ()
        if any(step.may_submit for step in previous_and_this):
            self._warn_of_complaints(session.read())
        session.spend_step("acting")
        with self._guard.stale_if_unusable(index):
            look = partial(selector_of, self.operation.request.actions_with_params[index])
            session.wait_until(look, patience_for(action) if index else 0)
        aimed = None if action.method == "wait" else self._aim(session, index, action)
        self._note_confirmation(session, action)
        self.operation.switch.check()
        log.record_dispatch(index + 1)
        self._dispatched += 1
        if aimed:
            session.act(aimed)
        log.confirm(index + 1)
        self._done += 1
        session.check_still_signed_in()
        session.check_step(index + 1)

    def _aim(self, session: BudgetedSession, index: int, action: Action) -> Action:
        """Return the step to dispatch, once its target is usable and is the one approved."""
        guard, document = self._guard, session.current.document
        stayed = index > 0 and document is not None and document == self._first_document
        check = partial(guard.check, index=index, done=index, stayed=stayed)
        is_still = session.settle() if self._may_pay(index, action) else True
        target = check(self._page(session, index))
        if not is_still and (target.amounts or self.operation.request.flow.max_total):
            raise guard.error(index, "the page is still loading, so its sums may not be final")
        for _ in range(_TRIES_TO_AIM):
            aimed = action.aimed_at(target.selector)
            with guard.stale_if_unusable(index):
                origin = session.locate(aimed, to_act=True)
            # Again, because the page may have changed while its target became usable.
            target = check(page := self._page(session, index), origin=origin)
            if target.selector == aimed.selector:
                filled = self._with_secrets(aimed, origin)
                check_value(page.targets, index + 1, aimed, filled)
                return filled
        raise guard.error(index, "the target moved")

    def _page(self, session: BudgetedSession, index: int) -> GuardedPage:
        with self._guard.stale_if_unusable(index):
            return GuardedPage(session.read())

    def _may_pay(self, index: int, action: Action) -> bool:
        """Return whether a step waits for the page's sums to be final.

        Not every click does, since leaving a field closes the suggestions that a click may choose.
        """
        request = self.operation.request
        if request.flow.total is False:
            return False
        is_button = self._approved[index].role == "button" and action.may_submit
        return index == paying_step(request.actions) or (is_button and not request.flow.max_total)

    def _confirmation(self, page: Snapshot) -> Counter[str]:
        """Return the text of each element that shows and that ``confirmed_by`` matches."""
        selector = self.operation.request.flow.confirmed_by
        found = page.select(selector) if selector else []
        return Counter(page.text(each) for each in found if page.is_visible(each))

    def _note_confirmation(self, session: BudgetedSession, action: Action) -> None:
        """What shows before a click does not confirm it, unless it only fetches a receipt."""
        request = self.operation.request
        if request.flow.confirmed_by and action.may_submit and "download" not in request.capture:
            shown = self._confirmation(session.read())
            self._confirmed_before_sending = (session.current.document, shown)

    def _await_confirmation(self, session: BudgetedSession) -> None:
        def look(page: Snapshot) -> None:
            new = self._confirmation(page) - self._confirmed_at_first
            document, shown = self._confirmed_before_sending
            if not new or (
                document == session.current.document and self._confirmation(page) <= shown
            ):
                raise Absent

        try:
            session.wait_until(look, CONFIRMATION_SECONDS)
        except Absent:
            raise SessionUnknown(
                "Every step is done, but the site showed nothing new that matches "
                f"confirmed_by={self.operation.request.flow.confirmed_by!r}."
            ) from None

    def _keep_downloads(self, session: BudgetedSession) -> None:
        if "download" in self.operation.request.capture and not self._has_kept_downloads:
            self._has_kept_downloads = True
            session.capture_downloads()

    def _receipt(self, session: BudgetedSession) -> Findings:
        """Return the steps' outcomes, and as much of the page afterwards as can still be read."""
        operation, actions = self.operation, self.operation.request.actions_with_params
        record = record_of(actions, dispatched=self._dispatched, done=self._done)
        data: dict[str, Any] = {"steps": operation.redactor.data(record)}
        if total := self._guard.total:
            data["total"] = operation.redactor.data(total.to_dict())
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
        context, request = self.operation.context, self.operation.request
        return with_secrets(action, context.secrets, origin=origin, params=request.params)
