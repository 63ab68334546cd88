"""Waits until the work that a page's load and its steps have set off is over.

``readiness.py`` decides when a page is worth reading. This is the stricter wait, before a sum of
money is read. ``unfinished_work.js`` keeps the count.
"""

import asyncio
import time

from playwright.async_api import Error, Frame

from django_browser_ops.backends import scripts
from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.page_loader import PageLoader, RawSnapshot
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.values.sites import site_of

_ASK = "(name) => !dispatchEvent(new Event(`browser-ops-${name}`, { cancelable: true }))"


async def count_work(tab: Tab) -> None:
    """Have each document from now on count its unfinished work."""
    tab.can_be_cleared = False
    await tab.context.add_init_script(scripts.call("unfinished_work", **timings.for_scripts()))


class Settling:
    """One wait for a page to be still.

    Args:
        loader: The page's loader.
        acts_in_frames: Whether other sites' frames matter as much as the page. If not, they are
            taken for advertisements and chat windows.
    """

    def __init__(self, loader: PageLoader, *, acts_in_frames: bool) -> None:
        self.is_settled = False
        self._loader = loader
        self._acts_in_frames = acts_in_frames
        self._until = loader.deadline(timings.STILL_PAGE)
        self._foreign_until = time.monotonic() + timings.FRAME_SETTLE

    async def snapshot(self) -> RawSnapshot:
        """Return a snapshot of the page once it is still, or once the time is up."""
        while True:
            await self._wait()
            raw = await self._loader.snapshot(patience=min(self._left, timings.SETTLE))
            # The page may have moved on, or begun more work, while it was read.
            self.is_settled = raw.readiness.is_whole and not await self._is("working")
            if self.is_settled or not self._left:
                return raw

    @property
    def _left(self) -> float:
        return max(0, self._until - time.monotonic())

    async def _wait(self) -> None:
        worked_at = time.monotonic()
        while self._left:
            if await self._is("working"):
                worked_at = time.monotonic()
            elif time.monotonic() - worked_at > timings.REPEATING_WORK or not await self._is(
                "changing"
            ):
                return
            await asyncio.sleep(timings.STILL_CHECK_EVERY)

    async def _is(self, state: str) -> bool:
        frames = filter(self._matters, self._loader.tab.page.frames)
        return any(await asyncio.gather(*(_ask(frame, state) for frame in frames)))

    def _matters(self, frame: Frame) -> bool:
        if not frame.url.startswith("http"):
            return frame.url == "about:srcdoc"
        if self._acts_in_frames or time.monotonic() < self._foreign_until:
            return True
        return site_of(frame.url) == site_of(frame.page.url)


async def _ask(frame: Frame, state: str) -> bool:
    try:
        return bool(await asyncio.wait_for(frame.evaluate(_ASK, state), timings.FRAME_ARRIVAL))
    except (Error, TimeoutError):  # It is between two documents.
        return not frame.is_detached()
