"""Tracks the scripts, style sheets and frames that a page is still loading."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from urllib.parse import urlsplit

from playwright.async_api import Error, Request

from django_browser_ops.backends.playwright.page_activity import PendingRequest
from django_browser_ops.backends.playwright.tab import Tab

_ASK_FOR_WORKERS_EVERY = 0.25


class PendingRequests:
    """A page's unfinished requests, from the browser's events. Page scripts cannot see these."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._page = tab.page
        self._started: dict[Request, float] = {}
        self._arrived: set[str] = set()
        self._posts: set[Request] = set()
        self._changed = asyncio.Event()
        tab.on("request", self._start)
        tab.on("requestfinished", self._end)
        tab.on("requestfailed", self._end)

    async def wait(self, *, until: float, awaited_until: Callable[[PendingRequest], float]) -> None:
        """Wait until each request has ended or passed its own limit, but not beyond ``until``."""
        while True:
            end = min(until, max(map(awaited_until, self.pending()), default=0))
            if (remaining := end - time.monotonic()) <= 0:
                return
            self._changed.clear()
            try:
                await asyncio.wait_for(self._changed.wait(), min(remaining, _ASK_FOR_WORKERS_EVERY))
            except TimeoutError:
                await self._forget_shared_workers()

    def pending(self) -> tuple[PendingRequest, ...]:
        return tuple(
            PendingRequest(
                url=request.url,
                kind=request.resource_type,
                started=started,
                is_foreign=self._is_foreign(request),
            )
            for request, started in self._started.items()
        )

    @property
    def is_posting(self) -> bool:
        """Whether the site has yet to answer a request that may change something."""
        return not all(map(self._is_foreign, self._posts))

    def take_arrived_scripts(self) -> frozenset[str]:
        """Return the URLs of the scripts that have arrived since the last call."""
        arrived, self._arrived = self._arrived, set()
        return frozenset(arrived)

    def forget(self) -> None:
        """Stop waiting for the requests that are loading now."""
        self._started.clear()

    async def _forget_shared_workers(self) -> None:
        """The page is told when a shared worker's script is asked for, but never that it came."""
        with contextlib.suppress(Error, TimeoutError):
            asking = self._tab.cdp.send(
                "Target.getTargets", {"filter": [{"type": "shared_worker"}]}
            )
            targets = (await asyncio.wait_for(asking, _ASK_FOR_WORKERS_EVERY))["targetInfos"]
            urls = {each["url"] for each in targets}
            self._started = {r: at for r, at in self._started.items() if r.url not in urls}

    def _is_foreign(self, request: Request) -> bool:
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
