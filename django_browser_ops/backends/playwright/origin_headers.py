"""Adds the host's headers to each request that a page sends to their origin.

Playwright's own ways to add headers carry them across a redirect. DevTools pauses each hop anew,
and takes back what was added to the hop before.
"""

import itertools
import json
from functools import partial
from typing import Any

from ada_url import URL
from playwright.async_api import CDPSession, Page

from django_browser_ops.runtime.event_loop import spawn
from django_browser_ops.values.headers import HeadersByOrigin, overlaid

_PAUSED = "Fetch.requestPaused"
_ATTACHED = "Target.attachedToTarget"
_RELAYED = "Target.receivedMessageFromTarget"

Path = tuple[str, ...]
"""The DevTools sessions that lead from the page to a worker, or to a frame in another process."""


async def add_headers(page: Page, headers: HeadersByOrigin) -> None:
    """Add the headers for as long as the page lives. Call it before the page's first request."""
    if headers:
        # A session has one set of patterns, so this shares none with other interceptions.
        await _Interceptor(await page.context.new_cdp_session(page), headers).watch()


class _Interceptor:
    """Pauses the requests of a page, and of its frames and workers, to the headers' origins."""

    def __init__(self, cdp: CDPSession, headers: HeadersByOrigin) -> None:
        self._cdp = cdp
        self._headers = headers
        self._ids = itertools.count(1)

    async def watch(self) -> None:
        for method in (_PAUSED, _ATTACHED, _RELAYED):
            self._cdp.on(method, partial(self._heard, (), method))
        await self._intercept(())

    async def _intercept(self, path: Path) -> None:
        # The star after the scheme lets a URL have a user name. The origin is checked later.
        patterns = [{"urlPattern": f"{each}/*".replace("://", "://*")} for each in self._headers]
        await self._send(path, "Fetch.enable", patterns=patterns)
        # A service worker would send the page's requests itself, before it could be attached to.
        await self._send(path, "Network.enable", maxTotalBufferSize=0, maxResourceBufferSize=0)
        await self._send(path, "Network.setBypassServiceWorker", bypass=True)
        # Playwright cannot address a flattened session that it did not attach itself.
        await self._send(
            path,
            "Target.setAutoAttach",
            autoAttach=True,
            waitForDebuggerOnStart=True,
            flatten=False,
        )

    def _heard(self, path: Path, method: str, event: dict[str, Any]) -> None:
        if method == _PAUSED:
            spawn(self._continue(path, event))
        elif method == _ATTACHED:
            spawn(self._start((*path, event["sessionId"])))
        elif method == _RELAYED and "method" in (message := json.loads(event["message"])):
            self._heard((*path, event["sessionId"]), message["method"], message.get("params", {}))

    async def _start(self, path: Path) -> None:
        await self._intercept(path)
        await self._send(path, "Runtime.runIfWaitingForDebugger")

    async def _continue(self, path: Path, event: dict[str, Any]) -> None:
        request, changes = event["request"], {}
        if own := self._headers_for(request["url"]):
            sent = overlaid(request["headers"], own)
            changes["headers"] = [{"name": name, "value": value} for name, value in sent.items()]
        await self._send(path, "Fetch.continueRequest", requestId=event["requestId"], **changes)

    def _headers_for(self, url: str) -> dict[str, str]:
        try:
            return dict(self._headers.get(URL(url).origin, {}))
        except ValueError:  # Chromium accepts a few hosts that ada does not.
            return {}

    async def _send(self, path: Path, method: str, **params: Any) -> None:
        for session in reversed(path):
            message = json.dumps({"id": next(self._ids), "method": method, "params": params})
            method, params = (
                "Target.sendMessageToTarget",
                {"sessionId": session, "message": message},
            )
        await self._cdp.send(method, params)
