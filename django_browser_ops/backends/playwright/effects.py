"""The requests by which a step takes effect: each is sent once, and its answer is awaited."""

import asyncio
import contextlib

from ada_url import URL
from playwright.async_api import Request, Response, Route

from django_browser_ops.backends.playwright.navigation import Navigation
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import NotAuthorized, SessionUnknown
from django_browser_ops.values.urls import Endpoint, endpoint_of

ANSWER_SECONDS = 30
FOREIGN_ANSWER_SECONDS = 3

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Effects:
    def __init__(self, tab: Tab, navigation: Navigation) -> None:
        self._tab = tab
        self._navigation = navigation
        self._awaited: dict[Request, bool] = {}
        """Each with whether it is the site's own, rather than perhaps a tracker's."""
        self._doubt = ""
        self._changed = asyncio.Event()

    async def watch(self) -> None:
        context = self._tab.context
        context.on("request", self._redirected)
        context.on("response", self._answered)
        context.on("requestfailed", self._failed)
        await context.route("**/*", self._leaving)

    def begin_step(self) -> None:
        self._awaited.clear()
        self._doubt = ""

    async def answers(self) -> bool:
        """Wait for the step's requests, and say whether there were any to wait for."""
        if not self._awaited:
            return False
        await self._wait(FOREIGN_ANSWER_SECONDS, own_only=False)
        await self._wait(ANSWER_SECONDS - FOREIGN_ANSWER_SECONDS, own_only=True)
        if any(self._awaited.values()):
            raise SessionUnknown(f"The site did not answer within {ANSWER_SECONDS} s.")
        self._awaited.clear()
        return True

    def confirm(self) -> None:
        if self._doubt:
            raise SessionUnknown(self._doubt)

    async def _wait(self, seconds: float, *, own_only: bool) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while any(own or not own_only for own in self._awaited.values()):
                    self._changed.clear()
                    await self._changed.wait()

    async def _leaving(self, route: Route) -> None:
        request = route.request
        if request.method not in _SAFE_METHODS or self._opens_a_page(request):
            self._track(request)
        await route.continue_()

    def _redirected(self, request: Request) -> None:
        if request.redirected_from and request.method not in _SAFE_METHODS:
            self._track(request)

    def _track(self, request: Request) -> None:
        endpoint = _endpoint(request.url)
        self._tab.gate.resends.begin(request, endpoint)
        if request.resource_type in ("document", "fetch", "xhr"):
            own = _site(endpoint) == _site(_endpoint(self._navigation.url))
            self._awaited[request] = own or request.resource_type == "document"

    def _opens_a_page(self, request: Request) -> bool:
        with contextlib.suppress(Exception):  # A popup's first request has no frame yet.
            return request.is_navigation_request() and not request.frame.parent_frame
        return request.is_navigation_request()

    def _answered(self, response: Response) -> None:
        if self._end(response.request) and response.status >= 500:
            self._doubt = f"The site answered with HTTP status {response.status}."

    def _failed(self, request: Request) -> None:
        own = self._end(request)
        if own is None or request.url in self._navigation.dropped_downloads:
            return
        refusal = self._tab.gate.failures.get(_endpoint(request.url))
        # Trackers are refused, cut off by the next page, or simply down.
        if own or not (refusal or "ABORTED" in (request.failure or "")):
            cause = refusal.message if isinstance(refusal, NotAuthorized) else request.failure
            self._doubt = f"A request got no answer: {cause}"

    def _end(self, request: Request) -> bool | None:
        self._tab.gate.resends.end(request)
        self._changed.set()
        return self._awaited.pop(request, None)


def _endpoint(url: str) -> Endpoint:
    return endpoint_of(URL(url))


def _site(endpoint: Endpoint) -> list[str]:
    """Errs towards "the same", which at worst makes us wait for a tracker."""
    return endpoint.host.split(".")[-2:]
