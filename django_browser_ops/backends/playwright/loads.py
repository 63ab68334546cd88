"""The scripts, styles and frames that a page is still loading, which no page script can see."""

import asyncio
import contextlib
import time
from collections.abc import Collection
from urllib.parse import urlsplit

from playwright.async_api import Page, Request

OPTIONAL_SECONDS = 1
FRAME_SECONDS = 3


class Loads:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._started: dict[Request, float] = {}
        self._changed = asyncio.Event()
        page.on("request", self._start)
        page.on("requestfinished", self._end)
        page.on("requestfailed", self._end)

    async def wait(
        self, *, until: float, kinds: Collection[str], optional: Collection[str] = ()
    ) -> bool:
        """Wait for the loads of these kinds that matter, and say whether there were any."""
        waited = False
        while True:
            ends = (
                min(until, started + self._patience(request, optional))
                for request, started in self._started.items()
                if request.resource_type in kinds
            )
            if (remaining := max(ends, default=0) - time.monotonic()) <= 0:
                return waited
            waited = True
            self._changed.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), remaining)

    def _patience(self, request: Request, optional: Collection[str]) -> float:
        if request.resource_type == "document":
            return FRAME_SECONDS
        foreign = urlsplit(request.url).netloc != urlsplit(self._page.url).netloc
        # Trackers are other people's scripts, or are marked async.
        if request.resource_type == "script" and (foreign or request.url in optional):
            return OPTIONAL_SECONDS
        return float("inf")

    def _start(self, request: Request) -> None:
        if request.resource_type in ("script", "stylesheet"):
            self._started[request] = time.monotonic()
        elif request.resource_type == "document":
            with contextlib.suppress(Exception):  # A popup's first request has no frame yet.
                if request.frame.parent_frame:
                    self._started[request] = time.monotonic()

    def _end(self, request: Request) -> None:
        if self._started.pop(request, None):
            self._changed.set()
