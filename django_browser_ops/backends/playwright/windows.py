"""Which window a session's steps are taken in. A sign-in follows the popups that it opens."""

import asyncio
import contextlib
import time

from playwright.async_api import Error, Page, Request

from django_browser_ops.backends.playwright.calls import call
from django_browser_ops.backends.playwright.current_page import CurrentPage
from django_browser_ops.errors import BrowserOpsError, NotAuthorized
from django_browser_ops.reading.sign_in import is_signed_in
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.urls import Endpoint

OPENING_SECONDS = 5
"""The wait for a new window to show a page. Some open blank, and get their address later."""
CLOSING_SECONDS = 0.5
"""A call on a window fails a moment before the browser reports that the window has closed."""
REPORT_SECONDS = 1
"""How much later than its connection the browser may report a request."""
_LOOK_EVERY_SECONDS = 0.02


class Windows:
    """A session's first window, and its popups. Its plain methods run in the operation's thread."""

    def __init__(self, first: CurrentPage, operation: LeasedOperation) -> None:
        self.first = self.current = first
        self._operation = operation
        self._popups: dict[Page, CurrentPage | None] = {}
        """Each popup that has shown a page, with its reader unless the policy refuses it."""
        self._expected_until = 0.0

    async def watch(self) -> None:
        if self._operation.is_signing_in:
            context = self.first.tab.context
            context.on("request", self._admit)
            self.first.tab.gate.before_check = self._await_admission
            context.on("page", lambda popup: popup.on("close", self._expect_none))
            await self._expect_popups_of(self.first)

    def follow(self) -> bool:
        """Move to the window for the next step, and return whether that is another one."""
        if not self._operation.is_signing_in:
            return False
        before = self.current
        popup = call(self._newest_popup(), self._operation)
        # A popup may stay open when its work is done, or be only an announcement.
        self.current = self.first if popup is None or self._is_signed_in() else popup
        return self.current is not before

    def has_closed(self) -> bool:
        """Return whether the current window is a popup that has closed."""
        if self.current is self.first:
            return False
        until = time.monotonic() + CLOSING_SECONDS
        while not self.current.tab.page.is_closed() and time.monotonic() < until:
            time.sleep(_LOOK_EVERY_SECONDS)
        return self.current.tab.page.is_closed()

    def _is_signed_in(self) -> bool:
        assert self._operation.login
        with contextlib.suppress(BrowserOpsError):
            return is_signed_in(self.first.unscrubbed_snapshot(), self._operation.login.signed_in)
        return False

    def _admit(self, request: Request) -> None:
        """Let a new popup load the pages that the policy allows. Later, its ``Navigation`` does."""
        if not request.is_navigation_request():
            return
        with contextlib.suppress(Error):  # A popup's first request has no frame yet.
            if request.frame.parent_frame:
                return
        with contextlib.suppress(BrowserOpsError):
            self.first.tab.gate.admit_page(request.url)

    async def _await_admission(self, endpoint: Endpoint) -> None:
        """Delay a refusal while a popup opens, since a redirect may be reported late."""
        until = min(self._expected_until, time.monotonic() + REPORT_SECONDS)
        while time.monotonic() < until:
            with contextlib.suppress(BrowserOpsError):
                return self.first.tab.gate.connector.check(endpoint)
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
        return None

    def _expect_none(self, _: object) -> None:
        self._expected_until = 0

    async def _expect_popups_of(self, window: CurrentPage) -> None:
        def expect(_: object) -> None:
            self._expected_until = time.monotonic() + OPENING_SECONDS

        # Playwright reports a popup only once its first page has arrived.
        window.tab.cdp.on("Page.windowOpen", expect)
        await window.tab.cdp.send("Page.enable")

    async def _newest_popup(self) -> CurrentPage | None:
        while not (new := self._new_popups()) and time.monotonic() < self._expected_until:
            await asyncio.sleep(_LOOK_EVERY_SECONDS)
        self._expected_until = 0
        for page in new:
            self._popups[page] = None
            with contextlib.suppress(Error):  # It has closed already.
                self._popups[page] = await self._enter(page)
        still_open = (each for page, each in reversed(self._popups.items()) if not page.is_closed())
        return next(filter(None, still_open), None)

    def _new_popups(self) -> list[Page]:
        tab = self.first.tab
        others = (page for page in tab.context.pages if page is not tab.page)
        return [page for page in others if page not in self._popups and page.url.startswith("http")]

    async def _enter(self, page: Page) -> CurrentPage | None:
        try:
            self._operation.context.source_policy.check_page(page.url)
        except NotAuthorized as error:
            message = f"A step opened a window that was not entered. {error.message}"
            self._operation.warn(WarningCode.RESOURCE_REFUSED, message)
            return None
        window = CurrentPage(await self.first.tab.for_popup(page), self._operation)
        navigation = window.loader.navigation
        navigation.url, navigation.shows_errors = page.url, True
        await navigation.watch()
        await self._expect_popups_of(window)
        return window
