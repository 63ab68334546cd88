"""Answers the browser's own dialogs, from the first step on."""

import contextlib
from collections.abc import Iterator

from playwright.async_api import Dialog, Error

from django_browser_ops.backends import dialogs
from django_browser_ops.backends.playwright.current_page import CurrentPage
from django_browser_ops.reading.actions.complaints import is_good_news
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode

_BY_AN_OLDER_TIMER = "\u2063"  # activity.js puts it before the question.


class StepDialogs:
    """Accepts the one ``confirm()`` that a step allows, and cancels every other question."""

    def __init__(self, operation: LeasedOperation) -> None:
        self.failure = ""
        """What was cancelled during the last step, if anything."""
        self._operation = operation
        self._window: CurrentPage | None = None
        self._document = 0
        self._accepts = self._has_accepted = False

    @property
    def is_still_allowed(self) -> bool:
        """Whether the last step allows a ``confirm()`` that it has not opened."""
        return self._accepts and not self._has_accepted

    @contextlib.contextmanager
    def during_step(self, window: CurrentPage, *, accepts: bool) -> Iterator[None]:
        self._window, self._document = window, window.loader.navigation.hops
        self.failure, self._accepts, self._has_accepted = "", accepts, False
        try:
            yield
        finally:
            self._window = None

    async def answer(self, dialog: Dialog) -> None:
        is_accepted = dialog.type == "beforeunload"
        if dialog.type in ("confirm", "prompt"):
            is_accepted = self._decide(dialog)
        elif dialog.type == "alert" and not is_good_news(dialog.message):
            self._operation.warn(WarningCode.SITE_COMPLAINED, f'The site said: "{dialog.message}"')
        with contextlib.suppress(Error):  # Its page has closed.
            await (dialog.accept() if is_accepted else dialog.dismiss())

    def _decide(self, dialog: Dialog) -> bool:
        question = self._operation.redactor.text(dialog.message.removeprefix(_BY_AN_OLDER_TIMER))
        if self._window is None:
            message = f'The site asked "{question}", which was cancelled.'
            self._operation.warn(WarningCode.SITE_COMPLAINED, message)
            return False
        is_the_steps_own = (
            dialog.page == self._window.tab.page
            and self._document == self._window.loader.navigation.hops
            and not dialog.message.startswith(_BY_AN_OLDER_TIMER)
        )
        if dialog.type == "prompt":
            advice = dialogs.PROMPT
        elif self._has_accepted or not is_the_steps_own:
            advice = dialogs.NOT_THE_FIRST
        elif not self._accepts:
            advice = dialogs.UNASKED
        elif not (advice := self._operation.objection_to(question)):
            self._has_accepted = True
            return True
        self.failure = self.failure or dialogs.cancelled(question, advice)
        return False
