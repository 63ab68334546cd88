import asyncio
import inspect

from django_browser_ops import watch
from django_browser_ops.agents.mcp import build_server
from django_browser_ops.models import Watch
from django_browser_ops.testing import check_watch, fake_browser
from tests.agents.conftest import SHOP


def named(tools):
    return {function.__name__: function for function in tools.functions}


def test_watches_are_off_by_default(bind):
    assert not [name for name in named(bind()) if "watch" in name]


def test_a_later_conversation_reads_changes_and_manages_the_watch(bind):
    start = named(bind(max_watches=1))["watch_page"]
    watch_id = start(SHOP, extract="product", when=["price falls"])["watch_id"]
    with fake_browser(pages := {}):
        for price in (5, 4):
            pages[SHOP] = f"<h1>Kettle</h1><p class=price>${price}</p>"
            check_watch(Watch.objects.get())
    tools = named(bind(max_watches=1, run_id="chat:2"))
    assert tools["list_watches"]()["untrusted"]["watches"][0]["watch_id"] == watch_id
    [change] = tools["read_watch"](watch_id)["untrusted"]["changes"]
    assert change["diff"].startswith("price: [-5")
    reply = tools["change_watch"](watch_id, every="150m", paused=True, when=[])
    assert (reply["every"], reply["state"], reply["when"]) == ("2 h 30 min", "paused", [])
    assert tools["cancel_watch"](watch_id)["state"] == "cancelled"


def test_only_the_host_says_whom_a_watch_notifies(bind):
    tools = bind(max_watches=1, watch_notify="me@example.com")
    assert not any("notify" in inspect.signature(each).parameters for each in tools.functions)
    assert "example.com" not in str(named(tools)["watch_page"](SHOP))
    assert Watch.objects.get().notify == ["mailto:me@example.com"]


def test_other_actors_watches_and_those_behind_other_logins_are_hidden(bind):
    tools, page = named(bind(max_watches=5)), {"run_id": "r", "url": SHOP, "every": 600}
    for job in (watch(actor_id="other", **page), watch(actor_id="agent:1", login="bank", **page)):
        for name in ("read_watch", "change_watch", "cancel_watch"):
            assert tools[name](str(job.pk))["error"]["code"] == "NOT_AUTHORIZED"
    assert tools["list_watches"]()["untrusted"]["watches"] == []


def test_a_model_stays_within_the_limits_and_a_replay_starts_nothing(bind):
    tools = bind(max_watches=1)
    start = named(tools)["watch_page"]
    assert "at least 5 min" in start(SHOP, every="10s")["error"]["message"]
    assert "product" in start(SHOP, extract="book")["error"]["message"]
    with tools.call("call-1"):
        assert start(SHOP)["watch_id"] == start(SHOP)["watch_id"]
    assert start(SHOP)["error"]["code"] == "NOT_AUTHORIZED"
    assert Watch.objects.count() == 1


def test_mcp_clients_learn_which_tools_only_read(bind):
    listed = asyncio.run(build_server(bind(max_watches=1)).list_tools())
    writers = {tool.name for tool in listed if not tool.annotations.read_only_hint}
    assert writers == {"watch_page", "change_watch", "cancel_watch"}
