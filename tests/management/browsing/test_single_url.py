import json
import os
import signal

import pytest

from django_browser_ops.backends.fake import FakeBackend, FakePage
from django_browser_ops.errors import NavigationFailed, SessionUnknown
from django_browser_ops.models import Operation
from tests.support.documents import size_of_png
from tests.support.waiting import until

URL = "https://example.com/"
SCHEMA = {"type": "object", "properties": {"name": {"type": "string", "x-selector": "h1"}}}
STEERING = "a\x1b]0;title\x07b\x9b2Jc\x08\x7fd"


@pytest.fixture
def page(use_context):
    return lambda html, **more: use_context(backend=FakeBackend({URL: FakePage(html, **more)}))


@pytest.fixture
def schema(file_of):
    return file_of(json.dumps(SCHEMA), name="schema.json")


def test_a_page_is_printed_as_markdown_and_needs_no_scheme(call, page):
    page("<h1>Tea</h1><p>Is <b>hot</b>.</p>")
    ending = call("browse", "example.com")
    assert (ending.status, ending.out, ending.err) == (0, "# Tea\n\nIs **hot**.\n", "")


def test_main_keeps_only_the_article(call, page):
    text = "<p>Tea is made by pouring hot water over leaves, and waiting a little.</p>" * 8
    page(f"<nav><a href=/a>Basket</a></nav><article><h1>Tea</h1>{text}</article>")
    assert "Basket" in call("browse", URL).out
    main = call("browse", URL, "--main").out
    assert "pouring" in main
    assert "Basket" not in main


def test_a_schema_prints_the_data_and_json_the_whole_result(call, page, schema):
    page("<h1>Thé</h1>")
    assert json.loads(call("browse", URL, "--schema", schema).out) == {"name": "Thé"}
    whole = json.loads(call("browse", URL, "--schema", schema, "--json").out)
    assert whole == Operation.objects.get(pk=whole["operation_id"]).result.to_dict()


def test_json_is_printed_for_a_failure_too(call, page):
    page("Gone", status=404)
    ending = call("browse", URL, "--json")
    assert (ending.status, json.loads(ending.out)["error"]["code"]) == (1, "HTTP_ERROR")


def test_a_truncated_result_says_how_to_get_all_of_it(configure, call, page):
    configure(BUDGET={"max_bytes": 100_000})
    page(f"<p>{'word ' * 60_000}end</p>")
    cut = call("browse", URL)
    assert (cut.status, "--max-bytes" in cut.err) == (0, True)
    assert call("browse", URL, "--max-bytes", 1_000_000).out.endswith("end\n")


@pytest.mark.browser
def test_a_screenshot_is_saved(call, site, loopback, tmp_path):
    ending = call("browse", site.serve("/", "<h1>Tea</h1>"), "--screenshot", tmp_path / "a.png")
    assert (ending.status, ending.out) == (0, "# Tea\n")
    assert min(size_of_png((tmp_path / "a.png").read_bytes())) > 100


def test_a_missing_screenshot_is_a_failure(call, fake, tmp_path):
    ending = call("browse", URL, "--screenshot", tmp_path / "a.png")
    assert (ending.status, "no screenshot" in ending.err) == (1, True)


@pytest.mark.parametrize(
    ("error", "status"), [(NavigationFailed("No route."), 1), (SessionUnknown("Lost."), 4)]
)
def test_the_exit_status_tells_failed_from_unknown(call, fake, error, status):
    fake.before["navigate"] = error
    ending = call("browse", URL)
    assert (ending.status, ending.out, ending.err) == (status, "", f"{error.code}: {error}")


def test_a_refusal_by_the_policy_exits_with_3(call, site):
    assert call("browse", site.serve("/", "Private")).status == 3
    assert site.connections == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ftp://example.com"], "http://"),
        ([__file__], "--urls"),
        ([URL, "--urls", "a.txt"], "either"),
        ([URL, "--schema", "missing.json"], "missing.json cannot be read"),
        ([URL, "--schema", __file__], "is not JSON"),
        ([URL, "--schema", ""], "--schema"),
        ([URL, "--screenshot", "missing/a.png"], "--screenshot"),
        ([URL, "--timeout", "0"], "max_seconds"),
        (["--urls", "a.txt", "--run", ""], "--run"),
        (["--urls", "a.txt", "--screenshot", "a.png"], "one URL"),
        (["-", "--schema", "-"], "not both"),
    ],
)
def test_bad_input_exits_with_2_before_any_work(call, fake, arguments, cause):
    ending = call("browse", *arguments)
    assert ending.status == 2
    assert cause in ending.err
    assert not Operation.objects.exists()


@pytest.mark.browser
@pytest.mark.parametrize("form", ["markdown", "json", "schema", "list", "error"])
def test_a_page_cannot_steer_the_terminal(call, site, loopback, use_context, schema, file_of, form):
    url = site.serve("/", f"<h1 id=h></h1><script>h.append({json.dumps(STEERING)})</script>")
    if form == "error":
        use_context(backend=FakeBackend(before={"navigate": NavigationFailed(STEERING)}))
    arguments = {
        "json": [url, "--json"],
        "schema": [url, "--schema", schema],
        "list": ["--urls", file_of(url)],
    }
    ending = call("browse", *arguments.get(form, [url]))
    assert "0;title" in ending.out + ending.err
    assert (ending.out + ending.err).replace("\n", "").isprintable()


@pytest.mark.browser
def test_output_is_utf_8_in_any_locale(shell, site, loopback):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ending = shell("browse", site.serve("/", "<p>緑茶</p>"), env=locale).finish()
    assert (ending.status, ending.out) == (0, "緑茶\n")


@pytest.mark.browser
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_page_exits_with_130_and_has_a_result(shell, site, loopback, number):
    process = shell("browse", site.hang("/"))
    until(lambda: site.hits("/"), timeout=60)
    os.kill(process.pid, number)
    ending = process.finish()
    assert (ending.status, ending.err) == (130, "CommandError: Interrupted.\n")
    assert Operation.objects.get().result.status == "unknown"


def test_parts_are_chosen_and_printed_as_chunks(call, page):
    page("<nav>Home</nav><h1 id=t>Tea</h1><p>Is hot.</p><p class=ad>Buy</p>")
    flags = ["--only", "h1", "--only", "p", "--without", ".ad", "--chunks"]
    chunk = {"text": "# Tea\n\nIs hot.", "headings": ["Tea"], "url": f"{URL}#t"}
    assert call("browse", URL, *flags).records == [chunk]
    assert json.loads(call("browse", URL, *flags, "--json").out)["chunks"] == [chunk]
    assert len(call("browse", URL, *flags, "--chunk-size", 8).records) == 2


def test_each_record_of_a_list_has_its_chunks(call, page, file_of):
    page("<h1>Tea</h1>")
    records = call("browse", "--urls", file_of(URL, "ftp://a"), "--chunks").records
    assert [[each["text"] for each in record["chunks"]] for record in records] == [["# Tea"], []]


def test_the_html_and_the_responses_are_saved(call, page, tmp_path):
    page("<h1>Tea</h1>", responses={f"{URL}api": {"price": 4}})
    html, responses = tmp_path / "page.html", tmp_path / "responses.json"
    assert call("browse", URL, "--html", html, "--responses", responses).status == 0
    assert html.read_text() == "<h1>Tea</h1>"
    assert json.loads(responses.read_text())[0]["body"] == {"price": 4}


@pytest.mark.parametrize(
    "flags",
    [
        ["--only", "p >"],
        ["--chunk-size", 0],
        ["--chunks", "--schema", "-"],
        ["--html", "."],
        ["--html", "page", "--responses", "./page"],
    ],
)
def test_a_bad_choice_of_parts_or_output_is_refused_before_any_visit(call, flags):
    assert call("browse", URL, *flags).status == 2
    assert not Operation.objects.exists()


@pytest.mark.parametrize("is_list", [False, True])
def test_max_age_prints_a_recent_result_again(call, page, file_of, is_list):
    source = ["--urls", file_of(URL)] if is_list else [URL]
    page("<h1>Tea</h1>")
    first = call("browse", *source).out
    page("<h1>Coffee</h1>")
    assert call("browse", *source, "--max-age", 600).out == first
    assert "Coffee" in call("browse", *source, "--max-age", 0).out
    refused = call("browse", *source, "--max-age", -1)
    assert refused.status == 2
    assert "--max-age must be" in refused.err


@pytest.mark.parametrize("render", ["never", "auto"])
def test_render_reads_a_static_page_without_a_browser(call, site, loopback, render):
    ending = call("browse", site.serve("/", "<h1>Tea</h1>"), "--render", render, "--json")
    result = json.loads(ending.out)
    assert (ending.status, result["rendered"], result["data"]["markdown"]) == (0, False, "# Tea")


def test_a_screenshot_without_a_browser_is_refused(call, tmp_path):
    ending = call("browse", URL, "--render", "never", "--screenshot", tmp_path / "page.png")
    assert ending.status == 2
    assert "screenshot" in ending.err
    assert not Operation.objects.exists()
