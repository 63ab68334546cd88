"""A warning is stored with its result, and shown wherever that result is."""

import json

import pytest
from django.core.management import call_command

from django_browser_ops import Result, Secret
from django_browser_ops.admin.explanations import WARNING_ADVICE
from django_browser_ops.agents import BrowserTools, replies
from django_browser_ops.models import Operation
from django_browser_ops.values.result_warnings import WarningCode
from tests.admin.pages import listed, text, url
from tests.support.results import warning_backend

URL = "https://example.com/"
MESSAGE = "It said <b>no</b>.\x1b[2J"


@pytest.fixture
def warned(use_context, transactional_db):
    use_context(backend=warning_backend(("NOT_SETTLED", MESSAGE)))


def test_an_ordinary_page_has_none(browse, fake):
    assert browse(URL).warnings == []
    assert not Operation.objects.get().has_warnings


def test_it_is_stored_once_and_leaves_the_status_ok(browse, warned):
    result = browse(URL)
    assert result.status == "ok"
    assert result.to_dict()["warnings"] == [{"code": "NOT_SETTLED", "message": MESSAGE}]
    assert Result.from_dict(json.loads(json.dumps(result.to_dict()))) == result


def test_warnings_are_scrubbed_and_bounded(browse, use_context):
    many = [("SITE_COMPLAINED", f"{n:02} {'x' * 1_990} hunter2-secret") for n in range(50)]
    secrets = {"password": Secret("hunter2-secret", [URL])}
    use_context(backend=warning_backend(*many, ("EMPTY_PAGE", "Blank.")), secrets=secrets)
    warnings = browse(URL).warnings
    assert [each.code for each in warnings] == ["SITE_COMPLAINED"] * 10 + ["EMPTY_PAGE"]
    assert (len(warnings[0].message), warnings[0].message[-7:]) == (2_000, " [redac")


def test_every_code_is_explained_to_staff_and_to_models():
    assert set(WARNING_ADVICE) == set(replies._MEANINGS) == set(WarningCode)


def test_the_admin_shows_it_as_text_and_can_filter_for_it(browse, fake, use_context, admin_client):
    browse(URL)
    use_context(backend=warning_backend(("NOT_SETTLED", "It said <b>no</b>.")))
    operation = Operation.objects.get(pk=browse(URL).operation_id)
    page = text(admin_client.get(url("change", operation.pk)))
    assert "NOT_SETTLED: It said <b>no</b>. What to do: If something is missing" in page
    assert text(admin_client.get(url("changelist"))).count("ok with warnings") == 1
    assert listed(admin_client, attention="warnings") == {operation}


def test_the_terminal_shows_it_even_when_quiet(warned, capsys):
    call_command("browse", URL, verbosity=0)
    out, err = capsys.readouterr()
    assert out.startswith("# Fake page")
    assert err == "Warning: NOT_SETTLED: It said <b>no</b>.[2J\n"


def test_a_list_counts_the_pages_that_have_any(warned, capsys, tmp_path):
    (urls := tmp_path / "urls.txt").write_text(URL)
    call_command("browse", urls=str(urls))
    out, err = capsys.readouterr()
    assert json.loads(out)["warnings"][0]["code"] == "NOT_SETTLED"
    assert "Done: 1 ok with warnings." in err


def test_a_model_gets_the_code_from_us_and_the_message_as_untrusted(warned):
    reply = BrowserTools(actor_id="agent:1", run_id="chat:1").inspect_page(URL)
    assert list(reply["warnings"]) == ["NOT_SETTLED"]
    assert reply.pop("untrusted")["warnings"] == [f"NOT_SETTLED: {MESSAGE}"]
    assert "It said" not in json.dumps(reply)


@pytest.mark.parametrize(
    ("words", "codes"), [("<p>Selt</p>", ["GUESSED"]), ("<button>Add to cart</button>", [])]
)
def test_stock_that_rests_on_a_price_alone_is_a_guess(browse, site, words, codes):
    url = site.serve("/", f"<h1>Desk lamp</h1><p class=price>$20.00</p>{words}")
    schema = {"type": "object", "properties": {"in_stock": {"type": "boolean"}}}
    result = browse(url, schema=schema, render="never")
    assert (result.data, [each.code for each in result.warnings]) == ({"in_stock": True}, codes)
