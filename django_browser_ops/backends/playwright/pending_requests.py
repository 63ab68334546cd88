"""The scripts, styles and frames that a page is still loading, which no page script can see."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Collection
from urllib.parse import urlsplit

from playwright.async_api import Page, Request

OPTIONAL_SECONDS = 1


class Loads:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._started: dict[Request, float] = {}
        self._arrived: set[str] = set()
        self._posts: set[Request] = set()
        self._changed = asyncio.Event()
        page.on("request", self._start)
        page.on("requestfinished", self._end)
        page.on("requestfailed", self._end)

    async def wait(
        self, *, until: float, kinds: Collection[str], is_optional: Callable[[Request], bool]
    ) -> bool:
        """Wait for the loads of these kinds that matter, and say whether there were any."""
        waited = False
        while True:
            ends = (
                min(until, started + OPTIONAL_SECONDS) if is_optional(request) else until
                for request, started in self._started.items()
                if request.resource_type in kinds
            )
            if (remaining := max(ends, default=0) - time.monotonic()) <= 0:
                return waited
            waited = True
            self._changed.clear()
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), remaining)

    def pending(self) -> list[tuple[Request, float]]:
        """Each load with the time at which it began."""
        return list(self._started.items())

    @property
    def is_posting(self) -> bool:
        """Whether the site has yet to answer a request that may change something."""
        return not all(map(self.is_foreign, self._posts))

    def take_arrived_scripts(self) -> set[str]:
        """The URLs of the scripts that have arrived since the last call."""
        arrived, self._arrived = self._arrived, set()
        return arrived

    def forgive(self) -> None:
        """Wait no more for what is still loading."""
        self._started.clear()

    def is_foreign(self, request: Request) -> bool:
        return urlsplit(request.url).netloc != urlsplit(self._page.url).netloc

    def _start(self, request: Request) -> None:
        if request.method not in ("GET", "HEAD", "OPTIONS"):
            self._posts.add(request)
        if request.resource_type in ("script", "stylesheet"):
            self._started[request] = time.monotonic()
        elif request.resource_type == "document":
            with contextlib.suppress(Exception):  # A popup's first request has no frame yet.
                if request.frame.parent_frame:
                    self._started[request] = time.monotonic()

    def _end(self, request: Request) -> None:
        self._posts.discard(request)
        if self._started.pop(request, None):
            if request.resource_type == "script":
                self._arrived.add(request.url)
            self._changed.set()
