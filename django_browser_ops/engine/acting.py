"""Carrying out approved actions: check the target, commit the intent, dispatch, record."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from django_browser_ops.engine.bounds import fit_inspection
from django_browser_ops.engine.journal import Permit
from django_browser_ops.engine.steps import Findings, Steps
from django_browser_ops.errors import ApprovalStale, BrowserOpsError, InvalidInput, SessionUnknown
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.values.action import Action, record_of
from django_browser_ops.values.canonical import canonical_json
from django_browser_ops.values.secrets import with_secrets
from django_browser_ops.values.target import Target, changes


class Acting:
    def __init__(self, steps: Steps, permit: Permit, approved: list[Target]) -> None:
        self._steps = steps
        self._permit = permit
        self._approved = approved
        self._actions = steps.operation.request.actions
        self._dispatched = 0
        self._done = 0

    def run(self) -> None:
        # What has changed already should stop the first step, not only the one it concerns.
        targets = Targets(self._steps.read())
        for index, action in enumerate(self._actions):
            self._check(targets, index)
            self._filled(action, self._approved[index].origin)
        for index, action in enumerate(self._actions):
            self._take(index, action)

    def explain(self, error: BrowserOpsError) -> BrowserOpsError:
        """Once a step is out, nothing is retryable, and until it is confirmed, nothing is known."""
        if self._dispatched > self._done:
            step = f"Step {self._dispatched} was dispatched, and its outcome is unknown."
            return SessionUnknown(f"{step} {error.message}")
        return type(error)(error.message, retryable=error.retryable and not self._dispatched)

    def receipt(self) -> Findings:
        """The steps' outcomes, and as much of the page afterwards as can still be had."""
        steps, operation = self._steps, self._steps.operation
        record = record_of(self._actions, dispatched=self._dispatched, done=self._done)
        data: dict[str, Any] = {"steps": operation.redactor.data(record)}
        cut = False
        # Not knowing the page must not lose what is known of the steps.
        with contextlib.suppress(Exception):
            operation.context.source_policy.check_page((snapshot := steps.read()).url)
            page = inspect_page(snapshot)
            page = operation.redactor.data({key: page[key] for key in ("title", "markdown")})
            room = operation.budget.max_bytes - len(canonical_json(data | {"page": {}}))
            data["page"], cut = fit_inspection(page, room)
            steps.keep("screenshot")
        return Findings(data=data, truncated=cut)

    def _take(self, index: int, action: Action) -> None:
        steps = self._steps
        aimed = replace(action, selector=self._check(Targets(steps.read()), index).selector)
        with self._stale_if_unusable(index):
            origin = steps.locate(aimed, to_act=True)
        # Again, because the page may have changed while its target became usable.
        if self._check(Targets(steps.read()), index, origin=origin).selector != aimed.selector:
            raise self._stale(index, "the target moved")
        filled = self._filled(aimed, origin)
        steps.operation.switch.check()
        self._permit.intend(index + 1)
        self._dispatched += 1
        steps.act(filled)
        self._permit.confirm(index + 1)
        self._done += 1
        steps.check_status()

    def _check(self, targets: Targets, index: int, *, origin: str = "") -> Target:
        with self._stale_if_unusable(index):
            found = replace(targets.of(self._actions[index]), origin=origin)
        # Scrubbed as the preview was, so that like is compared with like.
        comparable = Target(**self._steps.operation.redactor.data(asdict(found)))
        touched = {target.key for target in self._approved[: self._done]}
        typed = [text for action in self._actions[: self._done] for text in action.arguments]
        typed += [target.choice for target in self._approved[: self._done]]
        approved = self._approved[index]
        if differences := list(changes(approved, comparable, touched=touched, typed=typed)):
            raise self._stale(index, "; ".join(differences))
        return found

    def _filled(self, action: Action, origin: str) -> Action:
        return with_secrets(action, self._steps.operation.context.secrets, origin=origin)

    @contextlib.contextmanager
    def _stale_if_unusable(self, index: int) -> Iterator[None]:
        try:
            yield
        except InvalidInput as error:
            raise self._stale(index, error.message.rstrip(".")) from None

    def _stale(self, index: int, what: str) -> ApprovalStale:
        step = f"Step {index + 1} ({self._approved[index].description})"
        return ApprovalStale(f"{step} was not dispatched, as the page has changed: {what}.")
