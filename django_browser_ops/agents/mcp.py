"""The tools as an MCP server."""

import asyncio
import inspect
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import wraps
from typing import Any

from django_browser_ops.agents.background_crawls import BackgroundCrawls
from django_browser_ops.agents.callers import TURN_SECONDS, Caller, current_caller
from django_browser_ops.agents.replies import Reply, compact, without_a_worker
from django_browser_ops.agents.threads import asynchronous
from django_browser_ops.agents.tools import BrowserTools, Tool
from django_browser_ops.db.threads import in_own_thread
from django_browser_ops.extras import needing

with needing("mcp"):
    from anyio import CancelScope
    from mcp.server.mcpserver import Context, MCPServer
    from mcp.types import CallToolResult, TextContent, ToolAnnotations

_WRITERS = ("propose_actions", "check_proposal", "watch_page", "change_watch", "cancel_watch")


def build_server(tools: BrowserTools) -> MCPServer[Any]:
    """Return an MCP server that offers the tools.

    Args:
        tools: The tools, bound to their actor and run.
    """
    background = BackgroundCrawls()

    @asynccontextmanager
    async def lifespan(server: MCPServer[Any]) -> AsyncIterator[None]:
        try:
            yield
        finally:
            with CancelScope(shield=True):
                await in_own_thread(background.close)

    # The tools never change, and a subscription would hold a web server's thread for good.
    server: MCPServer[Any] = MCPServer(
        "django-browser-ops", log_level=None, lifespan=lifespan, subscriptions=False
    )
    for function in tools.functions:
        reads = function.__name__ not in _WRITERS
        hints = ToolAnnotations(read_only_hint=reads, open_world_hint=True)
        server.add_tool(_as_text(function, background), annotations=hints, structured_output=False)
    return server


def _as_text(tool: Tool, background: BackgroundCrawls) -> Callable[..., Awaitable[CallToolResult]]:
    """Wrap a tool to reply with compact JSON text. The SDK would send it twice, and indented."""

    @wraps(tool)
    async def wrapper(*, context: Context, **arguments: Any) -> CallToolResult:
        reply = await _call(tool, arguments, Caller(background=background), context)
        content = TextContent(type="text", text=compact(reply))
        return CallToolResult(content=[content], is_error="error" in reply)

    # The SDK passes its context to the parameter that is annotated so.
    signature = inspect.signature(tool)
    context = inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context)
    parameters = [*signature.parameters.values(), context]
    wrapper.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = tool.__annotations__ | {"context": Context}
    return wrapper


async def _call(tool: Tool, arguments: dict[str, Any], caller: Caller, context: Context) -> Reply:
    """Run a tool in its thread, pass its progress on, and tell it if the call is cancelled."""

    async def run() -> Reply:
        current_caller.set(caller)
        return await asynchronous(tool)(**arguments)

    call, reported = asyncio.create_task(run()), -1
    try:
        while not call.done():
            # The specification wants each report to be higher than the last.
            if (progress := caller.progress) and progress[0] > reported:
                reported, total = progress
                await context.report_progress(reported, total, f"{reported} of {total} pages")
            await asyncio.wait([call], timeout=TURN_SECONDS / 2)
    except asyncio.CancelledError:
        with CancelScope(shield=True):
            await in_own_thread(caller.cancel)
            await asyncio.wait([call])
        raise
    return without_a_worker(call.result()) if caller.lacks_worker else call.result()
