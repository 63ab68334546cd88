from asgiref.sync import async_to_sync
from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from django_browser_ops.agents.pydantic_ai import BrowserToolset
from django_browser_ops.models import Approval, Operation
from tests.agents.conftest import SHOP


def converse(tools, *calls):
    """Run an agent whose model makes these calls. Return the replies and the tools it saw."""
    pending, replies, offered = list(calls), [], {}

    def model(messages, info):
        offered.update({tool.name: tool for tool in info.function_tools})
        replies.extend(p.content for p in messages[-1].parts if p.part_kind == "tool-return")
        return ModelResponse([pending.pop(0) if pending else TextPart("Done.")])

    async_to_sync(Agent(FunctionModel(model), toolsets=[BrowserToolset(tools)]).run)("Go.")
    return replies, offered


def test_an_agent_reads_extracts_and_proposes(bind):
    steps = [{"method": "click", "selector": "button"}]
    (page, product, proposal), offered = converse(
        bind(allow_proposals=True),
        ToolCallPart("inspect_page", {"url": SHOP}),
        ToolCallPart("extract_product", {"url": SHOP}),
        ToolCallPart("propose_actions", {"url": SHOP, "steps": steps}),
    )
    assert page["untrusted"]["title"] == "Kettle"
    assert product["untrusted"]["data"] == {"price": 7.5}
    assert proposal["approval_id"] == str(Approval.objects.get(state="pending").pk)
    assert offered["inspect_page"].parameters_json_schema["required"] == ["url"]
    assert "price" in offered["extract_product"].description


def test_a_replayed_tool_call_visits_the_page_once(bind, backend):
    call = ToolCallPart("inspect_page", {"url": SHOP}, tool_call_id="call_7")
    assert converse(bind(), call)[0] == converse(bind(), call)[0]
    assert (Operation.objects.count(), backend.calls.count("navigate")) == (1, 1)
