"""Follows the main frame's requests and redirects, and checks each one before it is sent."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Coroutine
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, urlsplit

from playwright.async_api import Error, Request

from django_browser_ops.backends.base import FetchedPage
from django_browser_ops.backends.content_types import SNIFF_BYTES, Format, unreadable_download
from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.downloads import Downloads
from django_browser_ops.backends.playwright.responses import Body, HeldResponse, ReplayedResponse
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.redirects import MAX_HOPS, is_move
from django_browser_ops.backends.text_files import decode_text
from django_browser_ops.errors import (
    BrowserOpsError,
    HttpError,
    NavigationFailed,
    NotAuthorized,
    ProviderError,
    UnsupportedContent,
)
from django_browser_ops.runtime.event_loop import spawn
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.files import Download
from django_browser_ops.values.urls import Endpoint

T = TypeVar("T")

_ABORTED = "net::ERR_ABORTED"
_SNIFF_SECONDS = 2


class DocumentServed(Exception):
    """The main frame's answer is a PDF or an office file, which the browser does not show."""

    def __init__(self, content: bytes) -> None:
        self.content = content


class HeldDocument(NamedTuple):
    """A PDF or an office file that a step has downloaded."""

    url: str
    name: str
    content: bytes


class _StaysOnPage(Exception):
    """The response is a download or has no content, so the current page stays open."""


class _StaysOnErrorPage(Exception):
    """An error page sends the browser elsewhere, which must not pass for the page asked for."""


class Navigation:
    """Intercepts the main frame's documents, and keeps its URL, status and first failure."""

    def __init__(self, tab: Tab, operation: LeasedOperation) -> None:
        self.url = ""
        self.status: int | None = None
        self.retry_after = ""
        self.robots_tags: tuple[str, ...] = ()
        """The ``Retry-After`` header that came with ``status``."""
        self.is_page = True
        """Whether the answer that ``status`` belongs to is HTML."""
        self.hops = 0
        self.hops_before_step = 0
        self.downloads: Downloads | None = None
        """Where files go, if the request keeps them."""
        self.shows_errors = False
        """Whether a page with an error status is treated like any other, as after an action."""
        self.dropped_downloads: set[str] = set()
        self.on_download: Callable[[str], None] = lambda name: None
        """Called with the name of each file that was answered in place of another page."""
        self.holds_documents = False
        """Whether a download that is a PDF or an office file is held, in case it is to be read."""
        self.held_document: HeldDocument | None = None
        self.request: Request | None = None
        """The main frame's last request."""
        self.has_framed_file = False
        """Whether a frame was answered with a file, such as a PDF, in place of a page."""
        self.first_answer: FetchedPage | None = None
        """The answer to the main frame's next request, which is then not sent."""
        self._tab = tab
        self._endpoint: Endpoint | None = None
        self._operation = operation
        self._shown_url = ""
        self._shown_at = self._left_at = 0.0
        self._failure: asyncio.Future[Exception] = asyncio.Future()

    @property
    def is_on_error_page(self) -> bool:
        """Whether the page that was asked for has answered with an error status."""
        return (self.status or 0) >= 400 and not self.shows_errors

    @property
    def shown_url(self) -> str:
        """The URL of the last page that was answered, which ``status`` belongs to."""
        return self._shown_url

    async def watch(self) -> None:
        tab = self._tab
        tab.cdp.on("Fetch.requestPaused", lambda event: spawn(self._paused(event)) and None)
        tab.on("request", self._requested)
        tab.on("requestfailed", self._request_failed)
        tab.on("crash", lambda _: self._lost("The page crashed its browser tab."))
        tab.on("close", lambda _: self._lost("The browser or its tab went away."))
        stages = ("Request", "Response")
        patterns = [{"resourceType": "Document", "requestStage": stage} for stage in stages]
        await tab.cdp.send("Fetch.enable", {"patterns": patterns})

    async def go(self, url: str) -> None:
        """Return once the first document is committed."""
        self.url = url
        reply = await self._tab.navigate(url)
        if reply.get("errorText") == _ABORTED:
            if self.status is None:  # As when the network service dies.
                raise ProviderError("The browser gave up the page's request.", retryable=True)
            raise UnsupportedContent(f"The URL gives no page to read (status {self.status}).")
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
        cdp, request = self._tab.cdp, {"requestId": event["requestId"]}
        try:
            if event["frameId"] == self._tab.frame_id and "responseErrorReason" not in event:
                if "responseStatusCode" in event:
                    await self._answered(HeldResponse.of(cdp, event))
                    return
                self._leaving_for(event["request"]["url"] + event["request"].get("urlFragment", ""))
                if page := self.first_answer:
                    self.first_answer = None
                    await self._answered(ReplayedResponse.to(cdp, event, page))
                    return
            elif "responseStatusCode" in event:
                self.has_framed_file |= _is_file(HeldResponse.of(cdp, event))
            await cdp.send("Fetch.continueRequest", request)
            return
        except _StaysOnPage:
            self.dropped_downloads.add(event["request"]["url"])
            self.url = self._shown_url
        except _StaysOnErrorPage:
            self.url = self._shown_url
        except (BrowserOpsError, DocumentServed) as error:
            self._fail(error)
        except Error:
            return  # The browser dropped the request, and reports that as an event.
        await cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})

    def _leaving_for(self, url: str) -> None:
        self.hops += 1
        if self.hops - self.hops_before_step > MAX_HOPS:
            raise NavigationFailed(f"The page redirected over {MAX_HOPS} times.", retryable=False)
        self._endpoint = self._tab.gate.admit_page(url)
        self._operation.check_page(url)
        if self.url == self._shown_url:
            self._left_at = time.monotonic()
        self.url = url

    async def _answered(self, response: HeldResponse) -> None:
        if response.is_redirect:
            await response.let_through()
            return
        if self.is_on_error_page and not self._may_replace_error_page(response):
            raise _StaysOnErrorPage
        label, is_first = response.content_type, not self._shown_url
        is_download = response.status < 400 and label.is_download
        is_kept = self.downloads and response.status in (200, 201, 203) and label.is_file
        if is_kept and not is_first:
            self.on_download(label.file_name)
            self.dropped_downloads.add(self.url)
            self.url = self._shown_url
            await response.save_as_file()
            return
        if not (is_first or self.is_on_error_page) and (
            response.status in (204, 205) or is_download
        ):
            if response.status not in (204, 205):
                self.on_download(label.file_name)
            if is_download and self.holds_documents:
                await self._hold_document(response)
            raise _StaysOnPage
        self.status, self.is_page = response.status, not label.is_file
        self.retry_after = next((v for name, v in response.headers if name == "retry-after"), "")
        self.robots_tags = tuple(v for name, v in response.headers if name == "x-robots-tag")
        self._shown_url, self._shown_at = self.url, time.monotonic()
        if self.is_on_error_page:
            if _is_file(response):
                raise HttpError
            asyncio.get_running_loop().call_later(timings.ERROR_PAGE, self._give_up_on_error_page)
        # Holding a body back would disturb an action's request, so only the first is sniffed.
        if label.format is Format.PAGE and (label.media_type or not is_first):
            await response.let_through()
            return
        try:
            await (self._keep_file(response) if is_kept else self._open_file(response))
        except Error:
            raise NavigationFailed("The download broke off.") from None

    def _may_replace_error_page(self, response: HeldResponse) -> bool:
        # A challenge that lets the browser through leads back to its own address.
        if _is_same_page(self._shown_url, self.url):
            return True
        seconds = self._left_at - self._shown_at
        return response.status == 200 and is_move(self.status, seconds=seconds, to=self.url)

    async def _keep_file(self, response: HeldResponse) -> None:
        assert self.downloads
        content = await (await response.body()).whole(self._operation.max_downloaded_bytes)
        self.downloads.served.append(
            Download(name=response.content_type.file_name, content=content)
        )
        await response.show_name()

    async def _hold_document(self, response: HeldResponse) -> None:
        with contextlib.suppress(BrowserOpsError, Error):  # It is then dropped, with a warning.
            label, body = response.content_type, await response.body()
            if label.sniff(await _start_of(body, hurry=True)) is Format.DOCUMENT:
                content = await body.whole(self._operation.budget.max_download_bytes)
                self.held_document = HeldDocument(self.url, label.file_name, content)

    async def _open_file(self, response: HeldResponse) -> None:
        """Show a body, or raise ``DocumentServed``, according to its headers and first bytes."""
        label, body = response.content_type, await response.body()
        found = label.sniff(await _start_of(body, hurry=label.format is Format.OTHER))
        if found is Format.OTHER:
            raise unreadable_download(label)
        content = await body.whole(self._operation.budget.max_download_bytes)
        if found is Format.DOCUMENT:
            raise DocumentServed(content)
        if found is Format.PAGE:
            await response.show_as_page(content)
        else:
            # Guessing an encoding can take seconds, and the loop serves every tab.
            text = await asyncio.to_thread(decode_text, content, label, self._operation)
            await response.show_as_text(text)

    def _give_up_on_error_page(self) -> None:
        if self.is_on_error_page:
            self._fail(HttpError())

    def _requested(self, request: Request) -> None:
        if self._is_main_document(request):
            self.request = request

    def _request_failed(self, request: Request) -> None:
        if self._is_main_document(request) and request.failure and request.failure != _ABORTED:
            self._fail(self._explain(request.failure))

    def _is_main_document(self, request: Request) -> bool:
        with contextlib.suppress(Exception):  # Asking for a worker's frame raises.
            return request.is_navigation_request() and request.frame == self._tab.page.main_frame
        return False

    def _explain(self, failure: str) -> BrowserOpsError:
        """Return the error for a network failure. For a proxy failure, the gate has the cause."""
        if "SOCKS" in failure and self._endpoint in self._tab.gate.failures:
            return self._tab.gate.failures[self._endpoint]
        if "UNSAFE_REDIRECT" in failure or "UNKNOWN_URL_SCHEME" in failure:
            return NotAuthorized("The page redirects to a URL that is not http or https.")
        if "UNEXPECTED_PROXY_AUTH" in failure:
            # Chromium turns a site's 407 into this error, since only a proxy may send one.
            self.status, self._shown_url = 407, self.url
            return HttpError()
        if "CERT" in failure or "SSL" in failure:
            return NavigationFailed(
                f"TLS with {self._endpoint} failed: {failure}.", retryable=False
            )
        lasting = "TOO_MANY_REDIRECTS" in failure or "UNSAFE_PORT" in failure
        return NavigationFailed(f"The page did not load: {failure}.", retryable=not lasting)

    def _lost(self, message: str) -> None:
        self._fail(ProviderError(message, retryable=True))

    def _fail(self, error: Exception) -> None:
        if not self._failure.done():
            self._failure.set_result(error)


def _is_file(response: HeldResponse) -> bool:
    label = response.content_type
    return not response.is_redirect and (label.is_download or label.format is Format.DOCUMENT)


async def _start_of(body: Body, *, hurry: bool) -> bytes:
    """Return a body's first bytes. In a hurry, a stream that is silent or breaks off has none."""
    if not hurry:
        return await body.first(SNIFF_BYTES)
    with contextlib.suppress(TimeoutError, Error):
        return await asyncio.wait_for(body.first(SNIFF_BYTES), _SNIFF_SECONDS)
    return b""


def _is_same_page(first: str, second: str) -> bool:
    """Return whether the second URL is the first, at most with more in its query."""
    one, other = urlsplit(first), urlsplit(second)
    is_at_same_path = (one.netloc, one.path) == (other.netloc, other.path)
    return is_at_same_path and set(parse_qsl(one.query)) <= set(parse_qsl(other.query))
