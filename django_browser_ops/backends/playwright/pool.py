"""Keeps a browser running with tabs prepared, and replaces it when it is old, large or dead."""

import asyncio
import contextlib
import logging
import math
from collections import deque

from playwright.async_api import Error

from django_browser_ops.backends.context_options import ContextOptions
from django_browser_ops.backends.playwright.chromium import Chromium
from django_browser_ops.backends.playwright.kept_tabs import KeptTabs, TabKey
from django_browser_ops.backends.playwright.tab import StaleTab, Tab
from django_browser_ops.conf import conf
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.runtime.event_loop import spawn

logger = logging.getLogger(__name__)

MEMORY_CHECK_EVERY = 10
PREPARE_SECONDS = 20
TABS_PER_SPARE = 4
"""Each spare tab is a process. More of them cost memory and add no throughput."""
HEAD_START_SECONDS = 0.04
"""The delay before a spare tab is made, which would hold up the current tab's first request."""


class WarmBrowser:
    """A Chromium and its tabs. Once retired, it opens no more tabs and closes after the last."""

    def __init__(self, chromium: Chromium, executable: str | None) -> None:
        self.chromium = chromium
        self.executable = executable
        self.served = 0
        self.measured_at = 0
        self.in_use = 0
        self.retired = False
        self.closing: asyncio.Task[None] | None = None
        self.kept = KeptTabs(on_stuck=self.retire)
        self._spares: deque[tuple[ContextOptions, asyncio.Task[Tab]]] = deque()

    def prepare(self, options: ContextOptions, count: int) -> None:
        """Keep ``count`` tabs ready. A tab with a login is never made before its operation."""
        while len(self._spares) < count and not self.retired and not options.storage_state:
            self._spares.append((options, spawn(Tab.prepare(self.chromium, options))))

    async def take(self, options: ContextOptions, key: TabKey | None) -> Tab:
        """Return a kept or a spare tab that still works, or else a new one."""
        while key and (kept := self.kept.take(key)):
            ready: asyncio.Future[Tab] = asyncio.Future()
            ready.set_result(kept)
            with contextlib.suppress(StaleTab):
                return await self._wake(ready)
        while spare := self._spare_for(options):
            with contextlib.suppress(StaleTab):
                return await self._wake(spare)
        # The network service may be starting, or restarting, while the first is prepared.
        with contextlib.suppress(StaleTab):
            return await self._wake(spawn(Tab.prepare(self.chromium, options)))
        return await self._wake(spawn(Tab.prepare(self.chromium, options)))

    async def _wake(self, preparing: asyncio.Future[Tab]) -> Tab:
        try:
            async with asyncio.timeout(PREPARE_SECONDS):
                tab = await asyncio.shield(preparing)
                await tab.wake()
        except BaseException as error:
            spawn(_discard(preparing))
            if isinstance(error, Error) and self.chromium.is_running():
                raise StaleTab("A process died while the tab was being prepared.") from error
            raise
        return tab

    def retire(self) -> None:
        self.retired = True
        self.close_if_done()

    def close_if_done(self) -> None:
        if self.retired and not self.in_use and not self.closing:
            self.closing = spawn(self._close())

    def _spare_for(self, options: ContextOptions) -> asyncio.Task[Tab] | None:
        for spare in self._spares:
            if spare[0] == options:
                self._spares.remove(spare)
                return spare[1]
        if self._spares and not options.storage_state:
            spawn(_discard(self._spares.popleft()[1]))
        return None

    async def _close(self) -> None:
        spares = (_discard(preparing) for _, preparing in self._spares)
        await asyncio.gather(*spares, *self.kept.drop_all())
        await self.chromium.close()


class Pool:
    """Lends tabs to a process's operations. It runs on the browser's loop, so it needs no lock."""

    def __init__(self) -> None:
        self.spares = 0
        self._browsers: list[WarmBrowser] = []
        self._lent: dict[Tab, WarmBrowser] = {}
        self._launching: asyncio.Task[WarmBrowser] | None = None

    async def warm(self, spares: int) -> Chromium:
        self.spares = spares
        browser = await self._current()
        browser.prepare(ContextOptions(), spares)
        return browser.chromium

    async def acquire(self, options: ContextOptions, key: TabKey | None = None) -> Tab:
        """Lend a tab. With a ``key``, it may be one that was kept under that key."""
        try:
            return await self._acquire(options, key)
        except BrowserOpsError:
            raise
        except Exception:
            # No page has been opened yet, so a second try repeats nothing.
            logger.warning("The browser is gone, and is launched again.")
            return await self._acquire(options, key)

    async def release(self, tab: Tab, key: TabKey | None = None) -> bool:
        """Close a tab, or keep it under ``key``. Returns whether its page is certainly gone."""
        browser = self._lent.pop(tab)
        kept = key is not None and not browser.retired and await browser.kept.keep(tab, key)
        closed = kept or await tab.close()
        browser.in_use -= 1
        if not closed:
            browser.retired = True
        elif browser.served >= browser.measured_at + MEMORY_CHECK_EVERY:
            browser.measured_at = browser.served
            spawn(self._retire_if_large(browser))
        browser.close_if_done()
        if not closed and browser.closing:
            await asyncio.shield(browser.closing)
            return True
        return closed

    async def close(self) -> None:
        if self._launching:
            await asyncio.wait([self._launching])
        browsers, self._browsers = self._browsers, []
        for tab in list(self._lent):
            tab.gate.close()
        for browser in browsers:
            browser.retired, browser.in_use = True, 0
            browser.close_if_done()
        await asyncio.gather(*(browser.closing for browser in browsers if browser.closing))

    async def _acquire(self, options: ContextOptions, key: TabKey | None) -> Tab:
        browser = await self._current()
        browser.in_use += 1
        browser.served += 1
        browser.retired |= browser.served >= conf.recycle_after_operations
        try:
            tab = await browser.take(options, key)
        except BaseException as error:
            browser.in_use -= 1
            browser.retired |= not isinstance(error, BrowserOpsError | asyncio.CancelledError)
            browser.close_if_done()
            raise
        self._lent[tab] = browser
        # A process that runs a single operation should not pay for a spare, nor should a crawl.
        wanted = min(browser.served - 1, math.ceil(browser.in_use / TABS_PER_SPARE))
        spares = self.spares or (0 if key else wanted)
        asyncio.get_running_loop().call_later(HEAD_START_SECONDS, browser.prepare, options, spares)
        return tab

    async def _current(self) -> WarmBrowser:
        while True:
            for browser in self._browsers:
                browser.retired |= browser.executable != conf.browser_executable
                browser.close_if_done()
                if not browser.retired:
                    return browser
            if not self._launching or self._launching.done():
                self._launching = spawn(self._launch())
            await asyncio.shield(self._launching)

    async def _launch(self) -> WarmBrowser:
        executable = conf.browser_executable
        browser = WarmBrowser(await Chromium.launch(executable), executable)
        self._browsers = [old for old in self._browsers if not (old.closing and old.closing.done())]
        self._browsers.append(browser)
        return browser

    async def _retire_if_large(self, browser: WarmBrowser) -> None:
        if await asyncio.to_thread(browser.chromium.megabytes) > conf.recycle_above_megabytes:
            browser.retire()


async def _discard(preparing: asyncio.Future[Tab]) -> None:
    with contextlib.suppress(Exception):
        await (await asyncio.wait_for(preparing, PREPARE_SECONDS)).close()
