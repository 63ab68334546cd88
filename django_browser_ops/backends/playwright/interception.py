"""Pauses each request of a page, its frames and its workers, at every hop of a redirect."""

import asyncio
import itertools
import json
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from playwright.async_api import CDPSession

from django_browser_ops.runtime.event_loop import spawn

ANSWER_SECONDS = 5
"""How long a worker may take to answer. One that is busy or has ended never does."""
_PAUSED = "Fetch.requestPaused"
_ATTACHED = "Target.attachedToTarget"
_RELAY = "Target.sendMessageToTarget"
_RELAYED = "Target.receivedMessageFromTarget"

Path = tuple[str, ...]
"""The DevTools sessions that lead from the page to a worker, or to a frame in another process."""
Decide = Callable[[dict[str, Any]], dict[str, Any] | None]
"""Takes a paused request's event. Returns the changes to send it with, or ``None`` to abort it."""
Ask = Callable[..., Awaitable[dict[str, Any]]]
"""Sends a DevTools command, with its parameters as keywords, and returns the result."""


class Interceptor:
    """Asks ``decide`` about each request whose URL matches a pattern.

    Args:
        cdp: A session on the page that intercepts nothing else, since it has one set of patterns.
        patterns: DevTools' patterns of URLs. With none, it only runs the script.
        decide: What to do with a request.
        script: JavaScript to run in each worker, and in each frame of another process.
        in_worker: What to do in each worker after that script.
    """

    def __init__(
        self,
        cdp: CDPSession,
        patterns: Sequence[str],
        decide: Decide,
        script: str = "",
        in_worker: Callable[[Ask], Awaitable[None]] | None = None,
    ) -> None:
        self._cdp = cdp
        self._patterns = [{"urlPattern": each} for each in patterns]
        self._decide = decide
        self._script = script
        self._in_worker = in_worker
        self._ids = itertools.count(1)
        self._replies: dict[int, asyncio.Future[dict[str, Any]]] = {}
        self._starting: set[asyncio.Task[None]] = set()

    async def watch(self) -> None:
        """Begin, and return once the workers and frames that exist have been told too."""
        for method in (_PAUSED, _ATTACHED, _RELAYED):
            self._cdp.on(method, partial(self._heard, (), method))
        await self._intercept(())
        if self._starting:
            await asyncio.wait(self._starting)

    async def _intercept(self, path: Path) -> None:
        if self._patterns:
            await self._send(path, "Fetch.enable", patterns=self._patterns)
            # A service worker would send the page's requests before it could be attached to.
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
            spawn(self._answer(path, event))
        elif method == _ATTACHED:
            task = spawn(self._start((*path, event["sessionId"]), event["targetInfo"]["type"]))
            self._starting.add(task)
            task.add_done_callback(self._starting.discard)
        elif method == _RELAYED:
            message, inner = json.loads(event["message"]), (*path, event["sessionId"])
            if "method" in message:
                self._heard(inner, message["method"], message.get("params", {}))
            elif (reply := self._replies.pop(message["id"], None)) and not reply.done():
                reply.set_result(message.get("result", {}))

    async def _start(self, path: Path, kind: str) -> None:
        await self._intercept(path)
        if self._script:
            await self._send(path, "Runtime.evaluate", expression=self._script)
        await self._send(path, "Runtime.runIfWaitingForDebugger")
        if self._in_worker and kind == "worker":
            async with asyncio.timeout(ANSWER_SECONDS):
                await self._in_worker(partial(self._ask, path))

    async def _ask(self, path: Path, method: str, **params: Any) -> dict[str, Any]:
        number = next(self._ids)
        reply = self._replies[number] = asyncio.Future[dict[str, Any]]()
        message = json.dumps({"id": number, "method": method, "params": params})
        await self._send(path[:-1], _RELAY, sessionId=path[-1], message=message)
        return await reply

    async def _answer(self, path: Path, event: dict[str, Any]) -> None:
        request_id = event["requestId"]
        if (changes := self._decide(event)) is None:
            await self._send(path, "Fetch.failRequest", requestId=request_id, errorReason="Aborted")
        else:
            await self._send(path, "Fetch.continueRequest", requestId=request_id, **changes)

    async def _send(self, path: Path, method: str, **params: Any) -> None:
        for session in reversed(path):
            message = json.dumps({"id": next(self._ids), "method": method, "params": params})
            method, params = _RELAY, {"sessionId": session, "message": message}
        await self._cdp.send(method, params)
