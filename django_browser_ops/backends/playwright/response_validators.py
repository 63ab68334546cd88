"""Notes the validators of the documents, scripts and data that a page loads."""

import contextlib

from playwright.async_api import Error, Request, Response

from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.redirects import REDIRECTS
from django_browser_ops.values.urls import endpoint_of, parse_url
from django_browser_ops.values.validators import MAX_VALIDATORS, Validator, all_or_none

_SHAPE_THE_TEXT = ("document", "script", "xhr", "fetch", "eventsource")


class ResponseValidators:
    """Listens to a tab. A file from the tab's cache is reported with its first headers."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._requests: dict[Request, Validator | None] = {}
        self._is_unknowable = False
        tab.on("request", self._sent)
        tab.on("response", self._answered)
        for event in ("websocket", "popup", "download"):
            tab.on(event, self._give_up)

    def _give_up(self, _: object) -> None:
        self._is_unknowable = True

    def collect(self) -> list[Validator]:
        """Return them all, or none if a request that the policy let through has none."""
        refused = self._tab.gate.refused
        found = [
            validator
            for request, validator in self._requests.copy().items()  # The browser's thread goes on.
            if validator or str(endpoint_of(parse_url(request.url))) not in refused
        ]
        return [] if self._is_unknowable else all_or_none(found)

    def _sent(self, request: Request) -> None:
        if request.resource_type in _SHAPE_THE_TEXT and request.url.startswith("http"):
            self._is_unknowable |= len(self._requests) > MAX_VALIDATORS
            if request.redirected_from:
                self._requests.pop(request.redirected_from, None)
            if not self._is_unknowable:
                self._requests[request] = None

    def _answered(self, response: Response) -> None:
        first = request = response.request
        if request not in self._requests or request.method != "GET" or response.status in REDIRECTS:
            return
        while first.redirected_from:
            first = first.redirected_from
        headers = response.headers
        with contextlib.suppress(Error):  # Not every request has a frame.
            self._requests[request] = Validator.of(
                first.url,
                request.url,
                status=response.status,
                header=lambda name: headers.get(name, ""),
                is_page=request.is_navigation_request() and request.frame.parent_frame is None,
            )
