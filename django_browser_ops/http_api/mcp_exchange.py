"""Serves one Django request with the MCP library, whose transport is an ASGI application.

WSGI has no event loop that outlasts a view, so each request gets a thread with a loop of its own.
"""

import asyncio
import logging
import queue
import threading
from collections.abc import AsyncIterator, Iterator
from typing import Any

import anyio
from asgiref.sync import sync_to_async
from django.http import HttpRequest
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Message

from django_browser_ops.db.threads import in_own_thread
from django_browser_ops.http_api import mcp_cancelling

logger = logging.getLogger(__name__)

PING = b": ping\r\n\r\n"
PING_SECONDS = 1
"""A WSGI server notices a closed connection only when it writes."""
POLL_SECONDS = 0.5

_END: Message = {"type": "end"}


class Exchange:
    """One request and its answer, which the library is writing in another thread.

    Args:
        manager: The library's transport, which has not run yet.
        request: The request.
        call_id: The row whose deletion cancels the request. Without one, hanging up does.
    """

    def __init__(
        self, manager: StreamableHTTPSessionManager, request: HttpRequest, call_id: int | None
    ) -> None:
        self._manager = manager
        self._call_id = call_id
        self._has_hung_up = False
        self._scope = _scope_of(request)
        self._received: list[Message] = [{"type": "http.request", "body": request.body}]
        self._sent: queue.SimpleQueue[Message] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="mcp", daemon=True).start()

    async def head(self, timeout: float | None) -> tuple[int, dict[str, str]]:
        """Return the answer's status and headers, or a stream's if it has not begun in time."""
        try:
            start = await sync_to_async(self._sent.get, thread_sensitive=False)(timeout=timeout)
        except queue.Empty:
            return 200, {"content-type": "text/event-stream", "x-accel-buffering": "no"}
        if start is _END:
            raise RuntimeError("The MCP library gave no answer. Its error is in the log.")
        headers = {name.decode(): value.decode() for name, value in start["headers"]}
        headers.pop("connection", None)  # WSGI leaves this one to the server.
        return start["status"], headers

    def hang_up(self) -> None:
        """Note that nobody reads the answer any longer."""
        self._has_hung_up = True

    def body(self) -> Iterator[bytes]:
        """Yield the body, with an empty piece whenever it has been silent for a moment."""
        is_bare_json = False
        while True:
            try:
                message = self._sent.get(timeout=PING_SECONDS)
            except queue.Empty:
                yield b""
                continue
            if message is _END:
                return
            if message["type"] == "http.response.start":
                is_bare_json = (b"content-type", b"application/json") in message["headers"]
            elif piece := message.get("body"):
                yield b"event: message\r\ndata: %b\r\n\r\n" % piece if is_bare_json else piece

    def stream(self) -> Iterator[bytes]:
        """Yield the body as events, for WSGI."""
        try:
            yield from (piece or PING for piece in self.body())
        finally:
            self.hang_up()

    async def astream(self) -> AsyncIterator[bytes]:
        """Yield the body as events, for ASGI."""
        pieces = self.body()
        read = sync_to_async(lambda: next(pieces, None), thread_sensitive=False)
        try:
            while (piece := await read()) is not None:
                yield piece or PING
        finally:
            self.hang_up()

    def _work(self) -> None:
        try:
            asyncio.run(self._serve())
        except Exception:
            logger.exception("An MCP request failed.")
        finally:
            self._sent.put(_END)

    async def _serve(self) -> None:
        try:
            async with self._manager.run(), anyio.create_task_group() as tasks:
                tasks.start_soon(self._watch, tasks.cancel_scope)
                await self._manager.handle_request(self._scope, self._receive, self._send)
                tasks.cancel_scope.cancel()
        finally:
            if call_id := self._call_id:
                await in_own_thread(lambda: mcp_cancelling.end(call_id))

    async def _watch(self, serving: anyio.CancelScope) -> None:
        while not serving.cancel_called:
            await anyio.sleep(POLL_SECONDS)
            if await self._is_cancelled():
                serving.cancel()

    async def _is_cancelled(self) -> bool:
        if call_id := self._call_id:
            return await in_own_thread(lambda: mcp_cancelling.is_cancelled(call_id))
        return self._has_hung_up

    async def _receive(self) -> Message:
        if not self._received:
            await anyio.sleep_forever()
        return self._received.pop()

    async def _send(self, message: Message) -> None:
        self._sent.put(message)


def _scope_of(request: HttpRequest) -> dict[str, Any]:
    headers = [
        (name.lower().encode("latin-1"), value.encode("latin-1", "replace"))
        for name, value in request.headers.items()
        if name.lower() not in ("authorization", "cookie")
    ]
    scope = {"type": "http", "method": request.method, "path": request.path, "query_string": b""}
    return scope | {"headers": headers}
