"""The requests by which a step takes effect: each is sent once, and its answer is awaited."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from ada_url import URL
from playwright.async_api import Request, Response, Route

from django_browser_ops.backends.playwright.navigation import Navigation
from django_browser_ops.backends.playwright.page_loader import RawSnapshot
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import NotAuthorized, SessionUnknown
from django_browser_ops.values.urls import Endpoint, endpoint_of

ANSWER_SECONDS = 30
FOREIGN_ANSWER_SECONDS = 3

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_REPEATING_REDIRECTS = (307, 308)


@dataclass(slots=True)
class _Step:
    submits: bool = False
    """Whether it is a click or a key, by which a page may send an order to another site."""
    awaited: dict[Request, bool] = field(default_factory=dict)
    """Each with whether it is the site's own, rather than perhaps a tracker's."""
    accepted: bool = False
    """Whether the site has taken a request that changes something."""
    doubt: str = ""
    # These two count only if nothing was accepted: beside an order, they are a tracker's.
    side_doubt: str = ""
    rejection: int | None = None


class Effects:
    def __init__(self, tab: Tab, navigation: Navigation) -> None:
        self._tab = tab
        self._navigation = navigation
        self._resends = tab.gate.resends
        self._step = _Step()
        self._changed = asyncio.Event()

    async def watch(self) -> None:
        context = self._tab.context
        context.on("request", self._redirected)
        context.on("response", self._answered)
        context.on("requestfailed", self._failed)
        await context.route("**/*", self._leaving)

    def begin_step(self, method: str) -> None:
        self._step = _Step(submits=method in ("click", "press"))

    async def settle(self, take_snapshot: Callable[[], Awaitable[RawSnapshot]]) -> RawSnapshot:
        """Return the page as it is once the step's requests have their answers."""
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                page = await take_snapshot()
                while self._step.awaited:
                    await self._answers()
                    page = await take_snapshot()
                return page
        except TimeoutError:
            # While a form waits for its answer, its page cannot be read for the receipt.
            await self._tab.cdp.send("Page.stopLoading")
            raise SessionUnknown(f"The site did not answer within {ANSWER_SECONDS} s.") from None

    def confirm(self) -> int | None:
        """Raise unless the outcome is known. Return the status if the site turned the step down."""
        step = self._step
        if doubt := step.doubt or ("" if step.accepted else step.side_doubt):
            raise SessionUnknown(doubt)
        return None if step.accepted else step.rejection

    async def _answers(self) -> None:
        step = self._step
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._wait(own_only=False), FOREIGN_ANSWER_SECONDS)
        await self._wait(own_only=True)
        for request in step.awaited:
            if step.submits or self._resends.doubts(request):
                step.side_doubt = f"{_endpoint(request.url)} gave no answer."
        step.awaited.clear()

    async def _wait(self, *, own_only: bool) -> None:
        while any(own or not own_only for own in self._step.awaited.values()):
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
        is_page = request.resource_type == "document"
        own = is_page or _site(endpoint) == _site(_endpoint(self._navigation.url))
        self._resends.begin(request, endpoint, vital=own)
        if is_page or request.resource_type in ("fetch", "xhr"):
            self._step.awaited[request] = own

    def _opens_a_page(self, request: Request) -> bool:
        with contextlib.suppress(Exception):  # A popup's first request has no frame yet.
            return request.is_navigation_request() and not request.frame.parent_frame
        return request.is_navigation_request()

    def _answered(self, response: Response) -> None:
        step, request, status = self._step, response.request, response.status
        # The next hop may leave before we hear of it, so the guard on this one has to cover it.
        if status not in _REPEATING_REDIRECTS or request.method in _SAFE_METHODS:
            self._release(request)
        if (own := self._end(request)) is None:
            return
        if status >= 500:
            self._doubt(f"The site answered with HTTP status {status}.", own=own)
        elif own and status >= 400:
            step.rejection = status
        elif own and status not in _REPEATING_REDIRECTS:
            self._accept(request)

    def _failed(self, request: Request) -> None:
        own = self._end(request)
        if request.is_navigation_request() and request.url in self._navigation.dropped_downloads:
            self._release(request)
            self._accept(request)
            return
        self._resends.abandoned(request)
        refusal = self._tab.gate.failures.get(_endpoint(request.url))
        # Trackers are refused, cut off by the next page, or simply down.
        if own or (own is not None and not (refusal or "ABORTED" in (request.failure or ""))):
            cause = refusal.message if isinstance(refusal, NotAuthorized) else request.failure
            self._doubt(f"A request got no answer: {cause}", own=own and not refusal)

    def _release(self, request: Request | None) -> None:
        while request:
            self._resends.answered(request)
            request = request.redirected_from

    def _accept(self, request: Request) -> None:
        step = self._step
        if request.method not in _SAFE_METHODS:
            step.accepted = True
            if request.resource_type == "document":
                # The form has its answer. What scripts sent beside it need not get one.
                step.awaited |= {r: False for r in step.awaited if r.resource_type != "document"}

    def _doubt(self, message: str, *, own: bool) -> None:
        if own:
            self._step.doubt = message
        else:
            self._step.side_doubt = message

    def _end(self, request: Request) -> bool | None:
        self._changed.set()
        return self._step.awaited.pop(request, None)


def _endpoint(url: str) -> Endpoint:
    return endpoint_of(URL(url))


def _site(endpoint: Endpoint) -> list[str]:
    """Errs towards "the same", which at worst makes us wait for a tracker."""
    return endpoint.host.split(".")[-2:]
