"""Carries out actions on a session's page. Its public methods run in the operation's thread."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from playwright.async_api import ElementHandle

from django_browser_ops.backends.action_verdict import judge
from django_browser_ops.backends.base import Session
from django_browser_ops.backends.playwright import elements
from django_browser_ops.backends.playwright.action_requests import ActionRequests
from django_browser_ops.backends.playwright.current_page import CurrentPage
from django_browser_ops.backends.playwright.masking import Mask
from django_browser_ops.backends.playwright.page_loader import RawSnapshot
from django_browser_ops.backends.playwright.step_effects import StepWatch, WrittenFields
from django_browser_ops.backends.playwright.step_warnings import StepWarnings
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action

Dispatch = Callable[[ElementHandle, Action], Awaitable[None]]


class ActionRunner:
    """Finds an action's target, dispatches the action once, and confirms its outcome."""

    def __init__(
        self, page: CurrentPage, mask: Mask, dispatch: Dispatch, operation: LeasedOperation
    ) -> None:
        self._page = page
        self._mask = mask
        self._dispatch = dispatch
        self._requests: ActionRequests | None = None
        self._target: ElementHandle
        self._redactor = operation.redactor
        self._fields = WrittenFields(page.tab.page, operation.redactor)
        self._warnings = StepWarnings(page.tab, page.loader.navigation, operation)
        self._has_secrets = any(action.secret_names for action in operation.request.actions)
        self._failure = ""

    def locate(self, action: Action, *, to_act: bool) -> str:
        """Find the target that ``act`` will use, and return the origin of its document."""
        self._page.forget_snapshot()
        return self._page.call(self._locate(action, to_act))

    def act(self, session: Session, action: Action) -> Session:
        """Dispatch the action. Raise ``SessionUnknown`` unless its outcome is certain."""
        assert self._requests, "locate() comes first"
        self._page.forget_snapshot()
        session = self._page.arrive(session, self._act(action, self._requests))
        verdict = judge(self._requests.endings, method=action.method)
        verdict.confirm()
        status = verdict.rejection or session.http_status
        return replace(session, http_status=status, step_failure=self._failure)

    async def _locate(self, action: Action, to_act: bool) -> str:
        tab, navigation = self._page.tab, self._page.loader.navigation
        self._target = await (
            elements.usable(tab.page, action)
            if to_act
            else elements.find(tab.page, action.selector)
        )
        # Not sooner, because intercepting requests would slow the operations that only read.
        if to_act and not self._requests:
            tab.can_be_cleared = False
            navigation.shows_errors = True
            self._requests = ActionRequests(tab, navigation)
            await self._requests.watch()
            self._warnings.watch()
        return await elements.origin_of(self._target)

    async def _act(self, action: Action, requests: ActionRequests) -> RawSnapshot:
        self._mask.note(self._target, action)
        self._failure = ""
        watch = await StepWatch.begin(self._target, action)
        requests.begin_action()
        self._warnings.begin_action()
        await self._dispatch(self._target, action)
        snapshot = await requests.settle(self._page.loader.snapshot)
        refusal, downloads = await watch.end(self._redactor, typed_secret=self._has_secrets)
        self._failure = refusal or await self._fields.check(self._target, action)
        await self._warnings.expect_downloads(downloads)
        if action.method in ("click", "press"):
            for endpoint in requests.unreachable_sites():
                self._warnings.write_failed(endpoint)
        return snapshot
