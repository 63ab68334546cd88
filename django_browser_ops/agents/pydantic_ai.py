"""The tools as a Pydantic AI toolset."""

from typing import Any

from django_browser_ops.agents.threads import asynchronous
from django_browser_ops.agents.tools import BrowserTools
from django_browser_ops.extras import needing

with needing("llm"):
    from pydantic_ai import FunctionToolset, RunContext, ToolsetTool


class BrowserToolset(FunctionToolset[Any]):
    """``Agent(model, toolsets=[BrowserToolset(BrowserTools(actor_id=…, run_id=…))])``."""

    def __init__(self, tools: BrowserTools) -> None:
        super().__init__([asynchronous(function) for function in tools.functions], id="browser")
        self._browser = tools

    async def call_tool(
        self, name: str, tool_args: dict[str, Any], ctx: RunContext[Any], tool: ToolsetTool[Any]
    ) -> Any:
        with self._browser.call(ctx.tool_call_id):
            return await super().call_tool(name, tool_args, ctx, tool)
