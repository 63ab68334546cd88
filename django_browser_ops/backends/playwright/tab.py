"""A fresh browser context with one page, behind a gate of its own."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence
from typing import Any, Self, cast

from playwright.async_api import BrowserContext, CDPSession, Error, Page

from django_browser_ops.backends import scripts
from django_browser_ops.backends.context_options import ContextOptions
from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.chromium import Chromium, proxy_through
from django_browser_ops.backends.playwright.origin_headers import add_headers
from django_browser_ops.egress.gate import Gate
from django_browser_ops.runtime.event_loop import spawn

CLOSE_SECONDS = 5
MAX_POPUPS = 3


class StaleTab(Exception):
    """A process that a prepared tab needs has died since. The tab has opened no page."""


class Tab:
    """The browser context, page, DevTools session and gate that one operation uses."""

    context: BrowserContext
    page: Page
    cdp: CDPSession
    frame_id: str

    def __init__(self, chromium: Chromium) -> None:
        self.gate = Gate()
        self._chromium = chromium
        self._crashed: asyncio.Future[None] = asyncio.Future()

    @classmethod
    async def prepare(cls, chromium: Chromium, options: ContextOptions) -> Self:
        self = cls(chromium)
        try:
            await self._prepare(options)
        except BaseException as error:
            await self.close()
            if isinstance(error, Error) and (mistake := options.blamed_by(error.message)):
                raise mistake from None
            raise
        return self

    async def _prepare(self, options: ContextOptions) -> None:
        self._network_services = await self._chromium.network_services()
        self.context = await self._chromium.browser.new_context(
            proxy=proxy_through(await self.gate.listen()),
            accept_downloads=False,
            locale=options.locale,
            timezone_id=options.timezone,
            user_agent=options.user_agent,
            storage_state=cast("Any", options.storage_state),
        )
        # The operation's deadline is the only one.
        self.context.set_default_timeout(0)
        activity = scripts.call("activity", **timings.for_scripts())
        await self.context.add_init_script(f"{activity};{scripts.call('hide_pdf_source')}")
        self.page = await self.context.new_page()
        self.page.once("crash", lambda _: self._crashed.set_result(None))
        self.context.on("page", self._limit_popups)
        self.cdp = await self.context.new_cdp_session(self.page)
        self.headers = options.headers
        await add_headers(self.page, self.headers)

    async def wake(self) -> None:
        """Find the main frame, or raise ``StaleTab`` if the tab can no longer load a page."""
        # A dead renderer never answers.
        asking = spawn(self.cdp.send("Page.getFrameTree"))
        either: list[asyncio.Future[Any]] = [asking, self._crashed]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            asking.cancel()
        if self._crashed.done():
            raise StaleTab("The tab's renderer died.")
        self.frame_id = asking.result()["frameTree"]["frame"]["id"]
        if self._network_services != await self._chromium.network_services():
            raise StaleTab("The network service died.")

    async def add_cookies(self, cookies: Sequence[Mapping[str, Any]]) -> None:
        """Add a site's cookies. One that Chromium finds invalid is left out, as from a response."""
        try:
            await self.context.add_cookies(cast("Any", [dict(cookie) for cookie in cookies]))
        except Error:
            # Chromium refuses the whole list for one cookie, and does not say which.
            if half := len(cookies) // 2:
                await self.add_cookies(cookies[:half])
                await self.add_cookies(cookies[half:])

    async def close(self) -> bool:
        """Close the gate and the context, and return whether the context is certainly gone."""
        self.gate.close()
        # A dead driver raises a bare Exception.
        with contextlib.suppress(Exception):
            await asyncio.wait_for(self.context.close(), CLOSE_SECONDS)
            return True
        return not self._chromium.is_running()

    def _limit_popups(self, popup: Page) -> None:
        if len(self.context.pages) > 1 + MAX_POPUPS:
            spawn(popup.close())
