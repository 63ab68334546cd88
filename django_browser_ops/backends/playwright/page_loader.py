"""Opens a page in a tab, and takes its snapshot once it is ready."""

import asyncio
import contextlib
import math
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.frames import FrameReader
from django_browser_ops.backends.playwright.isolated_world import NAME, DocumentGone, IsolatedWorld
from django_browser_ops.backends.playwright.navigation import Navigation
from django_browser_ops.backends.playwright.pending_requests import PendingRequests
from django_browser_ops.backends.playwright.readiness import (
    Deadlines,
    NotReady,
    Readiness,
    ReadinessWaiter,
)
from django_browser_ops.backends.playwright.scrolling import scroll
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.redirects import MAX_RELOADS
from django_browser_ops.reading.snapshot import SerializedFrame
from django_browser_ops.runtime.leased_operation import LeasedOperation


@dataclass(frozen=True, slots=True, kw_only=True)
class RawSnapshot:
    """A page's snapshot as the browser wrote it, not yet parsed or scrubbed."""

    frame: SerializedFrame
    complete: bool
    """Whether it has the whole document, every screen that was asked for, and every frame."""
    readiness: Readiness
    lacks_a_frame: bool
    """Whether a frame that may hold content came too late."""


class PageLoader:
    """Opens one operation's page, and follows its reloads and redirects to take a snapshot."""

    def __init__(self, tab: Tab, operation: LeasedOperation) -> None:
        self.tab = tab
        self.navigation = Navigation(tab, operation)
        self.defers_waiting = operation.request.defers_waiting
        """Whether the request's ``wait_for`` and ``scroll`` do not apply yet."""
        self._operation = operation
        self._requests = PendingRequests(tab)
        self._waiter = ReadinessWaiter(self._requests, tab.gate, operation.switch)
        self.deadline = self._waiter.deadline

    async def open(self, url: str) -> RawSnapshot:
        """Open the gate, go to the URL, and return what ``first_snapshot`` does.

        ``wait_for`` gets only the usual wait, so that a bot challenge is noticed early.
        """
        operation = self._operation
        self.tab.gate.open(
            policy=operation.context.source_policy,
            switch=operation.switch,
            max_bytes=operation.budget.max_download_bytes,
            proxy=operation.context.upstream,
        )
        await self.navigation.watch()
        await self.navigation.go(url)
        return await self.first_snapshot(match_until=self.deadline(timings.SETTLE))

    async def first_snapshot(self, *, match_until: float = math.inf) -> RawSnapshot:
        """Return the snapshot that the request asks for, with its ``wait_for`` and ``scroll``."""
        return await self._following(
            timings.SETTLE, partial(self._read_first, match_until=match_until)
        )

    async def snapshot(self, *, patience: float | None = None) -> RawSnapshot:
        """Return a snapshot of the document that the main frame ends up on.

        The page gets ``patience`` seconds to finish its work, or else the usual time.
        """
        seconds = timings.SETTLE if patience is None else patience
        return await self._following(seconds, self._read_again)

    async def _following(
        self, patience: float, read: Callable[[IsolatedWorld, float], Awaitable[RawSnapshot]]
    ) -> RawSnapshot:
        """Call ``read`` with each document and its deadline, until one stays to be read."""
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
                if not held and (late or returns[page] > MAX_RELOADS):
                    held = True
                    await stack.enter_async_context(self._blocking_navigation())
                with contextlib.suppress(DocumentGone):
                    hops = self.navigation.hops
                    raw = await read(
                        await IsolatedWorld.enter(self.tab.cdp, self.tab.frame_id), until
                    )
                    if hops == self.navigation.hops:
                        return raw
                await asyncio.sleep(0.005)

    async def _read_first(
        self, world: IsolatedWorld, until: float, *, match_until: float
    ) -> RawSnapshot:
        request = self._operation.request
        if self.navigation.is_on_error_page:
            wait_for, screens, unfilled = None, 0, None
        else:
            wait_for, screens = (
                (None, 0) if self.defers_waiting else (request.wait_for, request.scroll)
            )
            unfilled = self.deadline(timings.UNFILLED_PAGE)
        ends = Deadlines(settle=until, unfilled=None if wait_for else unfilled, match=match_until)
        readiness = await self._waiter.wait_unblocking(world, ends, wait_for)
        if not screens or readiness.reason is NotReady.NO_MATCH:
            return await self._take(world, until, readiness)
        scrolled = await self._scroll(world, screens)
        raw = await self._take(world, self.deadline(timings.SETTLE), readiness)
        return replace(raw, complete=raw.complete and scrolled)

    async def _read_again(self, world: IsolatedWorld, until: float) -> RawSnapshot:
        # Nothing is cut after an action, since Chromium could send the action's request twice.
        return await self._take(world, until, await self._waiter.wait(world, until))

    async def _take(self, world: IsolatedWorld, until: float, readiness: Readiness) -> RawSnapshot:
        frames = FrameReader(self.tab, settle_until=until)
        frame = await frames.snapshot(world)
        complete = readiness.is_whole and not frames.left_some_out
        # A frame whose URL gives a file never gets a document.
        lacks = frames.missed_one and not self.navigation.has_framed_file
        return RawSnapshot(frame=frame, complete=complete, readiness=readiness, lacks_a_frame=lacks)

    async def _scroll(self, world: IsolatedWorld, screens: int) -> bool:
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
            await (await IsolatedWorld.enter(cdp, self.tab.frame_id)).run(
                "block_navigation", block=False
            )
