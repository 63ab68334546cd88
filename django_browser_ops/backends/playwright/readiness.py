"""One operation's use of a tab: open the page, wait until it is ready, take its snapshot."""

import asyncio
import contextlib
import math
import time
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from playwright.async_api import Request

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright.blocked_parser import Stalls
from django_browser_ops.backends.playwright.frames import Frames
from django_browser_ops.backends.playwright.isolated_world import NAME, DocumentGone, World
from django_browser_ops.backends.playwright.navigation import Navigation
from django_browser_ops.backends.playwright.pending_requests import Loads
from django_browser_ops.backends.playwright.scrolling import scroll
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.snapshot import SerializedFrame
from django_browser_ops.runtime.leased_operation import LeasedOperation

SETTLE_SECONDS = 5
OVERTIME_SECONDS = 3
MAX_OVERTIMES = 3
MAX_RELOADS = 5


@dataclass(frozen=True, slots=True)
class Capture:
    frame: SerializedFrame
    complete: bool


class Visit:
    def __init__(self, tab: Tab, operation: LeasedOperation) -> None:
        self.tab = tab
        self.navigation = Navigation(tab, max_file_bytes=operation.budget.max_download_bytes)
        self._operation = operation
        self._loads = Loads(tab.page)
        self._is_opening = False

    async def open(self, url: str) -> Capture:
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
            return await self.capture(wait_for=request.wait_for, screens=request.scroll)
        finally:
            self._is_opening = False

    async def capture(
        self, *, wait_for: str | None = None, screens: int = 0, patience: float = SETTLE_SECONDS
    ) -> Capture:
        """Read the document that the main frame comes to rest on."""
        deadlines: dict[str, float] = {}
        returns: Counter[str] = Counter()
        async with contextlib.AsyncExitStack() as stack:
            held = False
            while True:
                # By page, so that one that keeps reloading itself runs out of patience too.
                page = self.navigation.url.partition("#")[0].partition("?")[0]
                until = deadlines.setdefault(page, self._deadline(patience))
                returns[page] += 1
                late = returns[page] > 1 and time.monotonic() > until
                if not held and (late or returns[page] > MAX_RELOADS):
                    held = True
                    await stack.enter_async_context(self._holding_still())
                with contextlib.suppress(DocumentGone):
                    return await self._read(until, wait_for, screens)
                await asyncio.sleep(0.005)

    async def _read(self, until: float, wait_for: str | None, screens: int) -> Capture:
        hops = self.navigation.hops
        world = await World.enter(self.tab.cdp, self.tab.frame_id)
        # Later captures follow an action, whose request a cut could make Chromium send twice.
        if self._is_opening:
            complete = await self._settle_past_stalls(world, until, wait_for)
        else:
            complete = _is_whole(await self._settle(world, until, wait_for))
        if screens:
            complete &= await self._scroll(world, screens)
            until = self._deadline(SETTLE_SECONDS)
        frames = Frames(self.tab, settle_until=until)
        frame = await frames.capture(world)
        if hops != self.navigation.hops:
            raise DocumentGone
        return Capture(frame, complete and not frames.left_some_out)

    def _deadline(self, seconds: float = math.inf) -> float:
        # A short budget is better spent on reading what is there than on waiting for more.
        return time.monotonic() + min(seconds, self._operation.switch.remaining * 0.7)

    async def _settle_past_stalls(self, world: World, until: float, wait_for: str | None) -> bool:
        """Wait for the page, cutting off what blocks its parser, and say whether it is whole."""
        # Whoever names what to wait for would rather have a slow script than lose it.
        stalls = Stalls(self.tab.gate, self._loads, patient=bool(wait_for))
        with stalls.watching(world, self._deadline() if wait_for else until):
            for _ in range(1 + MAX_OVERTIMES):
                cuts = stalls.cuts
                state = await self._settle(world, until, wait_for)
                # What follows a cut has had no time yet to do its own work.
                was_held_up = stalls.cuts > cuts and time.monotonic() >= until
                if not was_held_up and not (state["parsing"] and state["arrived"]):
                    break
                until = self._deadline(OVERTIME_SECONDS)
        # A page that is left blank needed the script.
        return _is_whole(state) and not (stalls.cuts and state["blank"])

    async def _settle(
        self, world: World, until: float, wait_for: str | None = None
    ) -> dict[str, Any]:
        """Wait for the page, and return what ready.js last said of it."""
        kinds = ("stylesheet", "document") if wait_for else ("stylesheet", "document", "script")
        while True:
            self._loads.take_arrived_scripts()
            patience = max(0, until - time.monotonic()) * 1000
            state: dict[str, Any] = await world.run("ready", patience=patience, waitFor=wait_for)
            if state.get("badSelector"):
                raise InvalidInput("wait_for is not a CSS selector that the browser knows.")
            is_optional = partial(self._is_optional, state)
            if await self._loads.wait(until=until, kinds=kinds, is_optional=is_optional):
                continue
            # A script that arrived just as the page looked quiet may have begun more work.
            just_arrived = self._loads.take_arrived_scripts().difference(state["scriptsRun"])
            if wait_for or not just_arrived or time.monotonic() >= until:
                return state

    def _is_optional(self, state: dict[str, Any], request: Request) -> bool:
        if request.resource_type != "script":
            return request.resource_type == "document"
        # Trackers are other people's scripts, or are marked async. A blank page needs them all.
        like_a_tracker = self._loads.is_foreign(request) or request.url in state["asyncScripts"]
        return like_a_tracker and not state["blank"]

    async def _scroll(self, world: World, screens: int) -> bool:
        until = self._deadline()

        async def settle() -> None:
            await self._settle(world, min(until, time.monotonic() + SETTLE_SECONDS))
            self._loads.forgive()

        self._loads.forgive()
        return await scroll(world, screens=screens, until=until, settle=settle)

    @contextlib.asynccontextmanager
    async def _holding_still(self) -> AsyncIterator[None]:
        """Refuse the page's own reloads and redirects, from before its first script."""
        cdp = self.tab.cdp
        await cdp.send("Page.enable")
        stay = {"source": scripts.call("stay", stay=True), "worldName": NAME}
        script = await cdp.send("Page.addScriptToEvaluateOnNewDocument", stay)
        yield
        await cdp.send("Page.removeScriptToEvaluateOnNewDocument", script)
        with contextlib.suppress(DocumentGone):
            await (await World.enter(cdp, self.tab.frame_id)).run("stay", stay=False)


def _is_whole(state: dict[str, Any]) -> bool:
    return bool(state["arrived"] and not state["parsing"])
