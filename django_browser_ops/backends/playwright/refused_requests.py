"""Tells which of the gate's refusals kept a script, a frame or data from the page."""

import contextlib

from ada_url import URL
from playwright.async_api import Request

from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.egress.connector import MAX_HOSTS
from django_browser_ops.egress.tunnels import ProxyFailed
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.values.urls import Endpoint, endpoint_of

_DATA = "a data request"
_PURPOSES = {"script": "a script", "fetch": _DATA, "xhr": _DATA, "eventsource": _DATA}


class RefusedRequests:
    """Notes what a page wants from each endpoint, since the gate sees only connections."""

    def __init__(self, tab: Tab) -> None:
        self._gate = tab.gate
        self._purposes: dict[Endpoint, str] = {}
        tab.on("request", self._requested)
        tab.on("websocket", lambda socket: self._note(socket.url, "a WebSocket"))

    def messages(self) -> list[str]:
        """Return a message for each endpoint that the policy or the proxy kept from the page."""
        return [
            f"The page went without {purpose}. {error.message}"
            for endpoint, purpose in self._purposes.copy().items()
            if isinstance(error := self._gate.failures.get(endpoint), NotAuthorized | ProxyFailed)
        ]

    def _requested(self, request: Request) -> None:
        if purpose := _PURPOSES.get(request.resource_type):
            self._note(request.url, purpose)
        elif request.resource_type == "document" and request.frame.parent_frame:
            self._note(request.url, "a frame")

    def _note(self, url: str, purpose: str) -> None:
        if url.startswith(("http", "ws")) and len(self._purposes) < MAX_HOSTS:
            with contextlib.suppress(ValueError):  # Chromium accepts a few hosts that ada does not.
                self._purposes.setdefault(endpoint_of(URL(url)), purpose)
