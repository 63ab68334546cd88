"""Runs the three checks on a step."""

import contextlib
from collections.abc import Iterator
from dataclasses import asdict, replace

from django_browser_ops.engine.guard.money import MoneyCheck
from django_browser_ops.engine.guard.page import GuardedPage
from django_browser_ops.engine.guard.parameters import ParameterCheck
from django_browser_ops.engine.guard.shown_money import Total
from django_browser_ops.engine.guard.target import TargetCheck
from django_browser_ops.engine.guard.varying_records import in_any_record
from django_browser_ops.errors import ApprovalStale, InvalidInput
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.parameters import parameter_names, record_varies
from django_browser_ops.values.target import Target

_SHOWN_REASONS = 3


class Guard:
    """Raises ``ApprovalStale`` unless a step is what was approved, for one use as for many."""

    def __init__(self, operation: LeasedOperation, approved: list[Target]) -> None:
        self._request = request = operation.request
        self._actions = request.actions_with_params
        self._redactor = operation.redactor
        self._approved = approved
        self._target = TargetCheck(request, approved)
        self._money = MoneyCheck(request, approved)
        self._parameters = ParameterCheck(request)

    @property
    def total(self) -> Total | None:
        """The total that was last read for the step that pays."""
        return self._money.total

    def objection_to(self, question: str) -> str:
        return self._money.objection_to(question)

    def check(
        self, page: GuardedPage, index: int, *, done: int, origin: str = "", stayed: bool = False
    ) -> Target:
        """Return a step's target on the page, if it is as approved after the steps ``done``.

        ``stayed`` says that those have opened no other document.
        """
        approved, step, action = (
            self._approved[index],
            self._request.actions[index],
            self._actions[index],
        )
        hidden = approved.seen == "hidden"
        with self.stale_if_unusable(index):
            element = page.controls.find(action, hidden_too=hidden)
            found = page.describe(element, action, hidden=hidden, depth=approved.record_depth)
        choice, varies = found.choice, record_varies(step)
        if varies and approved.seen != "later":
            found = in_any_record(page, element, found)
        if varies or parameter_names([step]):
            found = replace(found, choice=approved.choice)
        shown = self._money.shown(page, element)
        by_record = [element] if varies and approved.seen != "later" else []
        found = self._money.described(replace(found, origin=origin), shown, by_record)
        # Scrubbed as the preview was, so that a secret on the page is no difference.
        comparable = Target(**self._redactor.data(asdict(found)))
        reasons = [
            *self._parameters.objections(page, element, index, choice),
            *self._money.objections(shown, comparable, index, done),
            *self._target.objections(comparable, index, done=done, stayed=stayed),
            *self._target.record_objections(page, element, index),
        ]
        if reasons:
            raise self.error(index, "; ".join(list(dict.fromkeys(reasons))[:_SHOWN_REASONS]))
        return found

    @contextlib.contextmanager
    def stale_if_unusable(self, index: int) -> Iterator[None]:
        """The target was found or expected, so one that is missing or unusable is a change."""
        try:
            yield
        except InvalidInput as error:
            raise self.error(index, error.message.rstrip(".")) from None

    def error(self, index: int, reason: str) -> ApprovalStale:
        step = f"Step {index + 1} ({self._approved[index].description})"
        return ApprovalStale(
            f"{step} was not dispatched, as it is not what was approved: {reason}."
        )
