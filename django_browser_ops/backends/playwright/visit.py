"""One operation's use of a tab: open the page, wait until it is ready, take its snapshot."""

import asyncio
import contextlib
import time
from dataclasses import dataclass

from django_browser_ops.backends.base import LeasedOperation
from django_browser_ops.backends.playwright.frames import Frames
from django_browser_ops.backends.playwright.loads import Loads
from django_browser_ops.backends.playwright.navigation import Navigation
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.playwright.world import DocumentGone, World
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.snapshot import CapturedFrame

SETTLE_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Capture:
    frame: CapturedFrame
    complete: bool


class Visit:
    def __init__(self, tab: Tab, operation: LeasedOperation) -> None:
        self.tab = tab
        self.navigation = Navigation(tab, max_file_bytes=operation.budget.max_download_bytes)
        self._operation = operation
        self._loads = Loads(tab.page)

    async def open(self, url: str) -> Capture:
        operation = self._operation
        self.tab.gate.open(
            policy=operation.context.source_policy,
            switch=operation.switch,
            max_bytes=operation.budget.max_download_bytes,
        )
        await self.navigation.watch()
        await self.navigation.go(url)
        return await self.capture(wait_for=operation.request.wait_for)

    async def capture(self, *, wait_for: str | None = None) -> Capture:
        """Read the document that the main frame comes to rest on."""
        patience: dict[str, float] = {}
        while True:
            hops = self.navigation.hops
            # By URL, so that a page that keeps reloading itself runs out of patience too.
            until = patience.setdefault(self.navigation.url, self._settle_deadline())
            with contextlib.suppress(DocumentGone):
                world = await World.enter(self.tab.cdp, self.tab.frame_id)
                complete = await self._settle(world, until, wait_for)
                frames = Frames(self.tab, settle_until=until)
                frame = await frames.capture(world)
                if hops == self.navigation.hops:
                    return Capture(frame, complete and not frames.left_some_out)
            await asyncio.sleep(0.005)

    def _settle_deadline(self) -> float:
        # A short budget is better spent on reading what is there than on waiting for more.
        return time.monotonic() + min(SETTLE_SECONDS, self._operation.switch.remaining * 0.7)

    async def _settle(self, world: World, until: float, wait_for: str | None) -> bool:
        """Wait for the page, and say whether all of its HTML has arrived."""
        kinds = ("stylesheet", "document") if wait_for else ("stylesheet", "document", "script")
        while True:
            patience = max(0, until - time.monotonic()) * 1000
            state = await world.run("ready", patience=patience, waitFor=wait_for)
            if state.get("badSelector"):
                raise InvalidInput("wait_for is not a CSS selector that the browser knows.")
            optional = state["optionalScripts"]
            if not await self._loads.wait(until=until, kinds=kinds, optional=optional):
                return bool(state["complete"])
