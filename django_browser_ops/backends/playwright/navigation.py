"""Follows the main frame from hop to hop, and checks each one before it is sent."""

import asyncio
import contextlib
from collections.abc import Coroutine
from typing import Any, TypeVar

from playwright.async_api import Request

from django_browser_ops.backends.loop import spawn
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import (
    BrowserOpsError,
    HttpError,
    NavigationFailed,
    NotAuthorized,
    ProviderError,
    UnsupportedContent,
)
from django_browser_ops.values.urls import Endpoint

T = TypeVar("T")

MAX_HOPS = 50
_ABORTED = "net::ERR_ABORTED"
_REDIRECTS = (301, 302, 303, 307, 308)


class Navigation:
    def __init__(self, tab: Tab) -> None:
        self.url = ""
        self.status: int | None = None
        self.hops = 0
        self._tab = tab
        self._endpoint: Endpoint | None = None
        self._media_type = ""
        self._failure: asyncio.Future[BrowserOpsError] = asyncio.Future()

    async def watch(self) -> None:
        tab = self._tab
        tab.cdp.on("Fetch.requestPaused", lambda event: spawn(self._paused(event)) and None)
        tab.page.on("requestfailed", self._request_failed)
        tab.page.on("crash", lambda _: self._lost("The page crashed its browser tab."))
        tab.page.on("close", lambda _: self._lost("The browser or its tab went away."))
        stages = ("Request", "Response")
        patterns = [{"resourceType": "Document", "requestStage": stage} for stage in stages]
        await tab.cdp.send("Fetch.enable", {"patterns": patterns})

    async def go(self, url: str) -> None:
        """Return once the first document is committed."""
        self.url = url
        reply = await self._tab.cdp.send("Page.navigate", {"url": url})
        if reply.get("errorText") == _ABORTED:
            kind = self._media_type if self.status == 200 else f"status {self.status}"
            raise UnsupportedContent(f"The URL gives a download or nothing ({kind}), not a page.")
        if failure := reply.get("errorText"):
            raise self._explain(failure)

    async def guard(self, work: Coroutine[Any, Any, T]) -> T:
        """Await ``work``, unless the main frame fails first."""
        task = spawn(work)
        either: list[asyncio.Future[Any]] = [task, self._failure]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            task.cancel()
        if self._failure.done():
            raise self._failure.result()
        return task.result()

    async def _paused(self, event: dict[str, Any]) -> None:
        request = {"requestId": event["requestId"]}
        try:
            if event["frameId"] != self._tab.frame_id or "responseErrorReason" in event:
                pass
            elif "responseStatusCode" in event:
                self._answered(event)
            else:
                self._leaving_for(event["request"]["url"] + event["request"].get("urlFragment", ""))
        except BrowserOpsError as error:
            self._fail(error)
            await self._tab.cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})
        else:
            await self._tab.cdp.send("Fetch.continueRequest", request)

    def _leaving_for(self, url: str) -> None:
        self.hops += 1
        if self.hops > MAX_HOPS:
            raise NavigationFailed(f"The page redirected over {MAX_HOPS} times.", retryable=False)
        self._endpoint = self._tab.gate.admit_page(url)
        self.url = url

    def _answered(self, event: dict[str, Any]) -> None:
        status = event["responseStatusCode"]
        headers = {each["name"].lower(): each["value"] for each in event["responseHeaders"]}
        if status in _REDIRECTS and "location" in headers:
            return
        self.status = status
        self._media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
        if status >= 400:
            raise HttpError

    def _request_failed(self, request: Request) -> None:
        with contextlib.suppress(Exception):  # A worker's request has no frame, and says so.
            is_ours = request.is_navigation_request() and request.frame == self._tab.page.main_frame
            if is_ours and request.failure and request.failure != _ABORTED:
                self._fail(self._explain(request.failure))

    def _explain(self, failure: str) -> BrowserOpsError:
        """Chromium knows only that its proxy said no. The gate knows why."""
        if "SOCKS" in failure and self._endpoint in self._tab.gate.failures:
            return self._tab.gate.failures[self._endpoint]
        if "UNSAFE_REDIRECT" in failure or "UNKNOWN_URL_SCHEME" in failure:
            return NotAuthorized("The page redirects to a URL that is not http or https.")
        if "UNEXPECTED_PROXY_AUTH" in failure:
            # Chromium shows a site's 407 to nobody, since only a proxy may send one.
            self.status = 407
            return HttpError()
        if "CERT" in failure or "SSL" in failure:
            return NavigationFailed(
                f"TLS with {self._endpoint} failed: {failure}.", retryable=False
            )
        lasting = "TOO_MANY_REDIRECTS" in failure or "UNSAFE_PORT" in failure
        return NavigationFailed(f"The page did not load: {failure}.", retryable=not lasting)

    def _lost(self, message: str) -> None:
        self._fail(ProviderError(message, retryable=True))

    def _fail(self, error: BrowserOpsError) -> None:
        if not self._failure.done():
            self._failure.set_result(error)
