"""The tools as an MCP server."""

from collections.abc import Awaitable, Callable
from functools import wraps
from typing import Any

from django_browser_ops.agents.replies import compact
from django_browser_ops.agents.threads import asynchronous
from django_browser_ops.agents.tools import BrowserTools, Tool
from django_browser_ops.extras import needing

with needing("mcp"):
    from mcp.server.mcpserver import MCPServer
    from mcp.types import CallToolResult, TextContent, ToolAnnotations

_WRITERS = ("propose_actions", "check_proposal", "watch_page", "change_watch", "cancel_watch")


def build_server(tools: BrowserTools) -> MCPServer[Any]:
    """Return an MCP server that offers the tools.

    Args:
        tools: The tools, bound to their actor and run.
    """
    server: MCPServer[Any] = MCPServer("django-browser-ops", log_level=None)
    for function in tools.functions:
        reads = function.__name__ not in _WRITERS
        hints = ToolAnnotations(read_only_hint=reads, open_world_hint=True)
        server.add_tool(_as_text(function), annotations=hints, structured_output=False)
    return server


def _as_text(tool: Tool) -> Callable[..., Awaitable[CallToolResult]]:
    """Wrap a tool to reply with compact JSON text. The SDK would send it twice, and indented."""

    @wraps(tool)
    async def wrapper(**arguments: Any) -> CallToolResult:
        reply = await asynchronous(tool)(**arguments)
        content = TextContent(type="text", text=compact(reply))
        return CallToolResult(content=[content], is_error="error" in reply)

    return wrapper
