"""Long pages, searching them, steps, crawls and logins, as a model uses them."""

import inspect
from typing import get_args

import pytest

from django_browser_ops import Action, Budget, Login
from django_browser_ops.agents import BrowserTools
from django_browser_ops.agents.arguments import Money, Step
from django_browser_ops.agents.replies import compact, for_a_model
from django_browser_ops.backends import FakePage
from django_browser_ops.models import Approval, Operation
from django_browser_ops.testing import fake_browser

pytestmark = pytest.mark.django_db

URL = "https://docs.test/guide/"
FILLER = "<p>" + "The kettle stands on the table. " * 12 + "</p>"
TOPICS = {
    "descaling": "Boil vinegar to remove limescale deposits.",
    "filters": "Replace the <code>waterFilter</code> every month.",
    "緑茶": "緑茶は低い温度で入れます。",
}


def manual(sections=40):
    chapters = [f"<h2 id=part-{n}>Part {n}</h2>{FILLER * 3}" for n in range(sections)]
    topics = [f"<h2 id={name}>{name}</h2><p>{text}</p>" for name, text in TOPICS.items()]
    entry = "<dl><dt id=warranty>Warranty<dd>It lasts two years.</dl>"
    return f"<input name=q aria-label=Search><h1>Guide</h1>{''.join(chapters + topics)}{entry}"


def tools(**options):
    return BrowserTools(**{"actor_id": "agent:1", "run_id": "chat:1"} | options)


@pytest.fixture
def browser(configure):
    configure(SEARCH_MODEL=False)
    pages = {
        URL: manual() + "<a href=care>Care</a> <a href=/shop>Shop</a>",
        f"{URL}care": "<h1 id=top>Care</h1><p>Never put it in a dishwasher.</p>",
    }
    with fake_browser(pages) as browser:
        yield browser


@pytest.mark.parametrize(
    ("query", "anchor"),
    [
        ("How do I get rid of the deposit that my kettle has?", "descaling"),
        ("when is the water filter replaced", "filters"),
        ("how do I substitute it", "filters"),
        ("温度", "%E7%B7%91%E8%8C%B6"),
    ],
)
def test_a_question_finds_its_section_with_no_new_visit(browser, query, anchor):
    first = tools().inspect_page(URL)
    found = tools().find_in_page(first["operation_id"], query)
    assert found["untrusted"]["sections"][0]["url"] == f"{URL}#{anchor}"
    assert found["notice"] == first["notice"]
    assert len(compact(first)) + len(compact(found)) < 16_000
    assert browser.requested == [URL]


def test_a_search_says_when_nothing_matches_and_stays_within_its_run(browser):
    operation_id = tools().inspect_page(URL)["operation_id"]
    assert tools().find_in_page(operation_id, "zebra")["untrusted"] == {"sections": []}
    assert tools().find_in_page(operation_id, " ")["error"]["code"] == "INVALID_INPUT"
    stranger = tools(run_id="chat:2").find_in_page(operation_id, "kettle")
    assert stranger["error"]["code"] == "NOT_AUTHORIZED"


def test_a_long_page_begins_with_its_outline_and_its_search_box(browser):
    untrusted = tools().inspect_page(URL)["untrusted"]
    assert untrusted["controls"] == [
        {"description": 'textbox "Search"', "method": "fill", "selector": 'input[name="q"]'}
    ]
    [line] = [each for each in untrusted["outline"].splitlines() if "descaling" in each]
    part = int(line.rstrip(")").rpartition("(")[2])
    assert (
        "vinegar" in tools().read_more(str(Operation.objects.get().pk), part)["untrusted"]["text"]
    )


@pytest.mark.parametrize(
    ("fragment", "start"),
    [("part-20", "## Part 20"), ("warranty", "Warranty"), ("gone", "# Guide")],
)
def test_it_starts_at_the_fragment_and_its_parts_lose_nothing(browser, fragment, start):
    first = tools().inspect_page(f"{URL}#{fragment}")
    assert first["untrusted"]["text"].startswith(start)
    numbers = range(1, first["parts"] + 1)
    parts = [tools().read_more(first["operation_id"], n)["untrusted"]["text"] for n in numbers]
    assert "".join(parts) == Operation.objects.get().result.data["markdown"]
    assert parts[first["part"] - 1] == first["untrusted"]["text"]


@pytest.mark.parametrize(
    ("budget", "status"), [(None, "ok"), (Budget(max_bytes=9_000), "truncated")]
)
def test_a_very_long_page_is_kept_whole_unless_the_host_set_a_limit(browser, budget, status):
    browser.pages[URL] = manual(sections=300)
    assert tools(budget=budget).inspect_page(URL)["status"] == status


def test_a_model_gets_actions_as_objects_and_passes_steps_as_such(browser):
    reply = tools().read_more(tools().inspect_page(URL)["operation_id"], section="actions")
    [link] = [a for a in for_a_model(reply)["untrusted"]["actions"] if "Care" in a["description"]]
    for step in (link, Step("click", link["selector"])):
        assert "dishwasher" in tools().inspect_page(URL, steps=[step])["untrusted"]["text"]


def test_it_starts_at_the_fragment_that_a_redirect_leads_to(browser):
    browser.pages[f"{URL}old"] = FakePage(redirect=f"{URL}#part-20")
    assert tools().inspect_page(f"{URL}old")["untrusted"]["text"].startswith("## Part 20")


@pytest.mark.parametrize("query", [None, "dishwasher"])
def test_a_crawl_says_how_many_pages_have_each_warning(browser, query):
    browser.pages[f"{URL}care"] = "<div id=app></div>"
    warnings = tools().crawl_site(URL, query=query)["warnings"]
    assert warnings["EMPTY_PAGE"].startswith("On 1 of the pages: The page showed nothing.")


def test_a_crawl_is_bounded_by_the_host_and_searched_as_a_whole(browser):
    reply = tools().crawl_site(URL, query="Can it go in the dishwasher?")
    assert (reply["pages"]["ok"], reply["is_complete"]) == (2, True)
    assert reply["untrusted"]["sections"][0]["url"] == f"{URL}care#top"
    assert "vinegar" in compact(tools().find_in_crawl(reply["crawl_id"], "limescale"))
    assert "error" in tools(run_id="chat:2").find_in_crawl(reply["crawl_id"], "limescale")

    reply = tools(max_crawl_pages=1).crawl_site(URL, max_pages=50)
    assert (reply["pages"]["ok"], reply["limits_reached"]) == (1, ["max_pages"])
    assert reply["is_complete"] is False
    assert tools(max_crawl_pages=0).crawl_site(URL)["error"]["code"] == "NOT_AUTHORIZED"
    assert tools().crawl_site("docs.test/gone")["error"]["code"] == "NAVIGATION_FAILED"


def test_a_crawl_leaves_its_folder_if_it_is_told_to(browser):
    browser.pages["https://docs.test/shop"] = "<p>A teapot costs little.</p>"
    assert "teapot" not in compact(tools().crawl_site(URL, query="teapot"))
    assert "teapot" in compact(tools().crawl_site(URL, query="teapot", follow="host"))
    assert tools().crawl_site(URL, follow="next")["error"]["code"] == "INVALID_INPUT"


def test_only_the_logins_that_the_host_names_can_be_used(browser, use_context):
    login = Login(url=URL, steps=[Action("click", "a")], signed_in="h1")
    use_context(logins={"docs": login, "bank": login})
    allowed = tools(logins=["docs"], allow_proposals=True)
    read = allowed.inspect_page(URL, login="docs")
    assert read["status"] == "ok"
    refused = [
        allowed.inspect_page(URL, login="bank"),
        allowed.crawl_site(URL, login="bank"),
        allowed.propose_actions(URL, [Step("click", "h1")], login="bank"),
        tools().read_more(read["operation_id"]),
    ]
    assert {each["error"]["code"] for each in refused} == {"NOT_AUTHORIZED"}
    choices = inspect.signature(allowed.functions[0]).parameters["login"].annotation
    assert get_args(get_args(choices)[0]) == ("docs",)


def test_a_flow_is_only_ever_proposed(browser):
    steps = [Step("click", "h1"), Step("click", "button", expect="Pay")]
    reply = tools(allow_proposals=True).propose_actions(URL, steps, max_total=Money(25, "usd"))
    assert (reply["status"], browser.actions) == ("pending", [])
    assert Approval.objects.get().preview.request.flow.max_total == ("25", "USD")
