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
from django_browser_ops.values.action import Action

Dispatch = Callable[[ElementHandle, Action], Awaitable[None]]


class ActionRunner:
    """Finds an action's target, dispatches the action once, and confirms its outcome."""

    def __init__(self, page: CurrentPage, mask: Mask, dispatch: Dispatch) -> None:
        self._page = page
        self._mask = mask
        self._dispatch = dispatch
        self._requests: ActionRequests | None = None
        self._target: ElementHandle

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
        return replace(session, http_status=verdict.rejection or session.http_status)

    async def _locate(self, action: Action, to_act: bool) -> str:
        tab, navigation = self._page.tab, self._page.loader.navigation
        self._target = await (
            elements.usable(tab.page, action)
            if to_act
            else elements.find(tab.page, action.selector)
        )
        # Not sooner, because intercepting requests would slow the operations that only read.
        if to_act and not self._requests:
            navigation.shows_errors = True
            self._requests = ActionRequests(tab, navigation)
            await self._requests.watch()
        return await elements.origin_of(self._target)

    async def _act(self, action: Action, requests: ActionRequests) -> RawSnapshot:
        self._mask.note(self._target, action)
        requests.begin_action()
        await self._dispatch(self._target, action)
        return await requests.settle(self._page.loader.snapshot)
