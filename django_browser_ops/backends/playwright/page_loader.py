"""Opens a page in a tab, and takes its snapshot once it is ready."""

import asyncio
import contextlib
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.frames import FrameReader
from django_browser_ops.backends.playwright.isolated_world import NAME, DocumentGone, World
from django_browser_ops.backends.playwright.navigation import Navigation
from django_browser_ops.backends.playwright.pending_requests import PendingRequests
from django_browser_ops.backends.playwright.readiness import Readiness, ReadinessWaiter
from django_browser_ops.backends.playwright.scrolling import scroll
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.reading.snapshot import SerializedFrame
from django_browser_ops.runtime.leased_operation import LeasedOperation


@dataclass(frozen=True, slots=True, kw_only=True)
class RawSnapshot:
    """A page's snapshot as the browser wrote it, not yet parsed or scrubbed."""

    frame: SerializedFrame
    complete: bool
    """Whether it has the whole document, every screen that was asked for, and every frame."""
    readiness: Readiness


class PageLoader:
    """Opens one operation's page, and follows its reloads and redirects to take a snapshot."""

    def __init__(self, tab: Tab, operation: LeasedOperation) -> None:
        self.tab = tab
        self.navigation = Navigation(tab, max_file_bytes=operation.budget.max_download_bytes)
        self._operation = operation
        self._requests = PendingRequests(tab.page)
        self._waiter = ReadinessWaiter(self._requests, tab.gate, operation.switch)
        self._is_opening = False

    async def open(self, url: str) -> RawSnapshot:
        """Open the gate, go to the URL, and return the snapshot that the request asks for."""
        operation = self._operation
        self.tab.gate.open(
            policy=operation.context.source_policy,
            switch=operation.switch,
            max_bytes=operation.budget.max_download_bytes,
        )
        await self.navigation.watch()
        await self.navigation.go(url)
        request = operation.request
        self._is_opening = True
        try:
            return await self.snapshot(wait_for=request.wait_for, screens=request.scroll)
        finally:
            self._is_opening = False

    async def snapshot(
        self, *, wait_for: str | None = None, screens: int = 0, settle: bool = True
    ) -> RawSnapshot:
        """Return a snapshot of the document that the main frame ends up on.

        Without ``settle``, the page is given no time to finish its work.
        """
        patience = timings.SETTLE if settle else 0
        deadlines: dict[str, float] = {}
        returns: Counter[str] = Counter()
        async with contextlib.AsyncExitStack() as stack:
            held = False
            while True:
                # Each page has one deadline, so reloading itself gains a page no time.
                page = self.navigation.url.partition("#")[0].partition("?")[0]
                until = deadlines.setdefault(page, self._waiter.deadline(patience))
                returns[page] += 1
                late = returns[page] > 1 and time.monotonic() > until
                if not held and (late or returns[page] > timings.MAX_RELOADS):
                    held = True
                    await stack.enter_async_context(self._blocking_navigation())
                with contextlib.suppress(DocumentGone):
                    return await self._read(until, wait_for, screens)
                await asyncio.sleep(0.005)

    async def _read(self, until: float, wait_for: str | None, screens: int) -> RawSnapshot:
        hops = self.navigation.hops
        world = await World.enter(self.tab.cdp, self.tab.frame_id)
        # Later snapshots follow an action, whose request a cut could make Chromium send twice.
        wait = self._waiter.wait_unblocking if self._is_opening else self._waiter.wait
        readiness = await wait(world, until, wait_for)
        complete = readiness.is_whole
        if screens:
            complete &= await self._scroll(world, screens)
            until = self._waiter.deadline(timings.SETTLE)
        frames = FrameReader(self.tab, settle_until=until)
        frame = await frames.snapshot(world)
        if hops != self.navigation.hops:
            raise DocumentGone
        complete &= not frames.left_some_out
        return RawSnapshot(frame=frame, complete=complete, readiness=readiness)

    async def _scroll(self, world: World, screens: int) -> bool:
        until = self._waiter.deadline()

        async def settle() -> None:
            await self._waiter.wait(world, min(until, time.monotonic() + timings.SETTLE))
            self._requests.forget()

        self._requests.forget()
        return await scroll(world, screens=screens, until=until, settle=settle)

    @contextlib.asynccontextmanager
    async def _blocking_navigation(self) -> AsyncIterator[None]:
        """Refuse the page's own reloads and redirects, from before its first script."""
        cdp = self.tab.cdp
        await cdp.send("Page.enable")
        blocker = {"source": scripts.call("block_navigation", block=True), "worldName": NAME}
        script = await cdp.send("Page.addScriptToEvaluateOnNewDocument", blocker)
        yield
        await cdp.send("Page.removeScriptToEvaluateOnNewDocument", script)
        with contextlib.suppress(DocumentGone):
            await (await World.enter(cdp, self.tab.frame_id)).run("block_navigation", block=False)
