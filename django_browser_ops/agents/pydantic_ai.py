"""The tools as a Pydantic AI toolset."""

from typing import Any

from django_browser_ops.agents.threads import asynchronous
from django_browser_ops.agents.tools import BrowserTools
from django_browser_ops.extras import needing

with needing("llm"):
    from pydantic_ai import FunctionToolset, RunContext, ToolsetTool


class BrowserToolset(FunctionToolset[Any]):
    """The tools for Pydantic AI: ``Agent(model, toolsets=[BrowserToolset(tools)])``.

    It passes on the id of each tool call, so a replayed conversation visits no page twice.

    Args:
        tools: The ``BrowserTools`` to offer, bound to their actor and run.
    """

    def __init__(self, tools: BrowserTools) -> None:
        super().__init__([asynchronous(function) for function in tools.functions], id="browser")
        self._browser = tools

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        with self._browser.call(ctx.tool_call_id):
            return await super().call_tool(name, tool_args, ctx, tool)
