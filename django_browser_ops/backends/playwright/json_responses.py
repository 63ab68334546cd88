"""Keeps the JSON that a page fetches, for ``capture=["responses"]``."""

import asyncio
import base64
import contextlib
from dataclasses import dataclass
from typing import Any

from playwright.async_api import CDPSession, Error

from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.runtime.event_loop import spawn
from django_browser_ops.values.files import MAX_FILE_BYTES, MAX_RESPONSES, FetchedResponse

_BUFFERS = {
    "maxResourceBufferSize": 2 * MAX_FILE_BYTES,
    "maxTotalBufferSize": 5 * MAX_FILE_BYTES,
    # Kept outside the renderer, which loses a body when the page navigates or reads it as a blob.
    "enableDurableMessages": True,
}
# Browsers read the five bytes that Windows-1252 leaves undefined as Latin-1 does.
_TO_LATIN_1 = {ord(bytes([n]).decode("cp1252", "ignore") or chr(n)): n for n in range(128, 160)}


@dataclass(slots=True, kw_only=True)
class _Exchange:
    """A request by one of the page's scripts, and what is known of its answer so far."""

    url: str
    method: str
    status: int = 0
    media_type: str = ""
    size: int = 0


class JsonResponses:
    """Records the JSON answers to a page's ``fetch`` and ``XMLHttpRequest`` calls.

    It asks DevTools directly, because Playwright fetches a body again if Chromium has lost it.
    """

    _cdp: CDPSession

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._open: dict[str, _Exchange] = {}
        self._bodies: list[asyncio.Task[FetchedResponse | None]] = []
        self._kept = 0
        self._room = MAX_FILE_BYTES
        self._one_at_a_time = asyncio.Lock()

    async def start(self) -> None:
        # A session of its own, so that no other use of the Network domain changes its buffers.
        self._cdp = await self._tab.new_cdp_session()
        self._cdp.on("Network.requestWillBeSent", self._sent)
        self._cdp.on("Network.responseReceived", self._answered)
        self._cdp.on("Network.dataReceived", self._grew)
        self._cdp.on("Network.loadingFinished", lambda event: self._end(event["requestId"]))
        # Chromium may report a body that the page read as a stream as cancelled.
        self._cdp.on("Network.loadingFailed", lambda event: self._end(event["requestId"]))
        await self._cdp.send("Network.enable", _BUFFERS)

    async def collect(self) -> list[FetchedResponse]:
        """Return the responses that have arrived, in that order."""
        # The reply to any command comes after the events that were sent before it.
        await self._cdp.send("Page.getFrameTree")
        # A response whose body the page never reads is never reported as finished.
        for request_id in list(self._open):
            self._end(request_id)
        return [each for each in await asyncio.gather(*self._bodies) if each]

    def _sent(self, event: dict[str, Any]) -> None:
        request = event["request"]
        if event.get("type") in ("Fetch", "XHR") and request["url"].startswith("http"):
            self._open[event["requestId"]] = _Exchange(url=request["url"], method=request["method"])

    def _answered(self, event: dict[str, Any]) -> None:
        if exchange := self._open.get(event["requestId"]):
            exchange.status = event["response"]["status"]
            exchange.media_type = event["response"]["mimeType"]

    def _grew(self, event: dict[str, Any]) -> None:
        if exchange := self._open.get(event["requestId"]):
            exchange.size += event["dataLength"]

    def _end(self, request_id: str) -> None:
        exchange = self._open.pop(request_id, None)
        if self._kept > MAX_RESPONSES:
            return  # One response without its body already tells the engine of the limit.
        if not exchange or exchange.status == 204 or exchange.method == "HEAD":
            return
        # Many sites send JSON as text/plain or text/html.
        if "json" in exchange.media_type or exchange.media_type.startswith("text/"):
            # Read now, before later responses push the body out of Chromium's buffer.
            self._bodies.append(spawn(self._response(request_id, exchange)))

    async def _response(self, request_id: str, exchange: _Exchange) -> FetchedResponse | None:
        async with self._one_at_a_time:
            fits = self._kept < MAX_RESPONSES and exchange.size <= self._room
            body = await self._body(request_id, exchange) if fits else None
            looks_like_json = body is not None and body.lstrip().startswith((b"{", b"["))
            if not looks_like_json and "json" not in exchange.media_type:
                return None
            self._kept += 1
            self._room -= len(body or b"")
        return FetchedResponse(
            url=exchange.url, status=exchange.status, method=exchange.method, body=body
        )

    async def _body(self, request_id: str, exchange: _Exchange) -> bytes | None:
        try:
            reply = await self._cdp.send("Network.getResponseBody", {"requestId": request_id})
        except Error:
            return None
        text: str = reply["body"]
        if reply["base64Encoded"]:
            return base64.b64decode(text)
        if "json" not in exchange.media_type:
            # DevTools takes text with no charset for Windows-1252. The page took it for UTF-8.
            with contextlib.suppress(UnicodeError):
                text = text.translate(_TO_LATIN_1).encode("latin-1").decode()
        return text.encode(errors="replace")
