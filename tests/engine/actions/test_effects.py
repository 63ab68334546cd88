"""A step that did not have its effect is never a plain ``ok``."""

import socket

import pytest

from django_browser_ops import Action, Secret, SourcePolicy
from django_browser_ops.backends.playwright import action_requests, step_warnings
from tests.conftest import LOOPBACK

pytestmark = pytest.mark.browser

BUY = Action("click", "#buy")
SCRIPT = "<script>window.ready = true</script>"
CORS = {"Access-Control-Allow-Origin": "*"}
ATTACHMENT = {"Content-Disposition": 'attachment; filename="bill.csv"'}


def form(inside, attributes=""):
    return (
        f"<form method=post action=/order {attributes}>{inside}<button id=buy>Buy</button></form>"
    )


def button(script):
    return f'<button id=buy onclick="{script}">Buy</button>'


def post(url, mode="cors"):
    return f"fetch('{url}', {{method: 'POST', mode: '{mode}'}});"


def fill(text):
    return Action("fill", "[name=code]", [text])


def outcomes(result):
    return [step["outcome"] for step in result.data["steps"]]


def warnings(result):
    return [(warning.code, warning.message) for warning in result.warnings]


@pytest.mark.parametrize(
    ("field", "steps", "message"),
    [
        ("<input name=code required>", [BUY], 'Required and empty: the field "code"'),
        ("<input name=code maxlength=5>", [fill("0123456789"), BUY], "maxlength of 5"),
    ],
)
def test_the_preview_refuses_what_is_certain_to_fail(site, previewed, field, steps, message):
    error = previewed(site.serve("/", form(field)), *steps).preview.wait(1).error
    assert error.code == "INVALID_INPUT"
    assert message in error.message


@pytest.mark.parametrize(
    ("field", "steps", "message"),
    [
        ("<input name=code required>" + SCRIPT, [BUY], '"code" is required'),
        (
            "<input name=code type=email>",
            [fill("x"), Action("press", "[name=code]", ["Enter"])],
            '"code" is not of the type',
        ),
        ("""<input name=code oninput="setCustomValidity('Taken')">""", [fill("x"), BUY], "Taken"),
    ],
)
def test_a_form_that_the_browser_refuses_is_an_error(site, carry_out, field, steps, message):
    result = carry_out(site.serve("/", form(field)), *steps)

    assert (result.error.code, site.hits("/order")) == ("INVALID_INPUT", 0)
    assert message in result.error.message
    assert set(outcomes(result)) == {"done"}


@pytest.mark.parametrize(
    "page",
    [
        form('<input name=code oninput="zip.value = value"><input id=zip required>'),
        form('<input name=code oninput="form.checkValidity()"><input required>', "novalidate"),
        form("""<input name=code oninput="value = value.replace(/(..)/, '$1 ').toUpperCase()">"""),
    ],
    ids=["filled by a script", "novalidate", "mask"],
)
def test_what_would_work_is_not_refused(site, carry_out, page):
    site.serve("/order", "Thanks")
    result = carry_out(site.serve("/", page), fill("ab12"), BUY)
    assert (result.error, result.warnings, site.hits("/order")) == (None, [], 1)


@pytest.mark.parametrize(
    ("field", "step", "message"),
    [
        ('<input name=code oninput="value = value.slice(0, 2)">', fill("1234"), 'holds "12"'),
        ('<input type=checkbox onclick="return false">', Action("check", "input"), "unchecked"),
        (
            '<select onchange="selectedIndex = 0"><option>S<option>L</select>',
            Action("select", "select", ["L"]),
            'holds "S"',
        ),
    ],
)
def test_a_field_that_holds_something_else_stops_the_next_step(
    site, carry_out, field, step, message
):
    result = carry_out(site.serve("/", form(field)), step, BUY)

    assert message in result.error.message
    assert (outcomes(result), site.hits("/order")) == (["done", "not_dispatched"], 0)


def test_a_secret_that_was_cut_short_is_not_quoted(site, carry_out, use_context):
    use_context(secrets={"pin": Secret("correct-horse", [site.url("")])})
    page = form('<input name=code oninput="value = value.slice(0, 7)">')
    result = carry_out(site.serve("/", page), fill("{{secret:pin}}"), BUY)

    assert result.error.message.endswith('"code" does not hold what was typed.')
    assert "correct" not in str(result.data)


@pytest.mark.parametrize(("path", "codes"), [("/v1/tokens", ["WRITE_FAILED"]), ("/collect", [])])
def test_a_write_to_a_site_that_is_down_warns_unless_it_is_a_trackers(
    site, other, carry_out, path, codes
):
    with socket.socket() as closed:
        closed.bind((other.host, 0))
        url = f"http://{other.host}:{closed.getsockname()[1]}{path}"
        result = carry_out(site.serve("/", button(post(site.serve("/a")) + post(url))), BUY)
    assert (result.status, [warning.code for warning in result.warnings]) == ("ok", codes)


def test_a_payment_that_never_left_is_not_ok(site, other, carry_out, use_context):
    use_context(source_policy=SourcePolicy(**LOOPBACK, resource_hosts=[site.host]))
    page = button(post(site.serve("/a")) + post(other.url("/pay")))
    assert carry_out(site.serve("/", page), BUY).status == "unknown"


@pytest.mark.parametrize(
    ("host", "status", "headers", "expected"),
    [
        ("other", 402, CORS, "error"),
        ("other", 422, CORS, "error"),
        ("other", 503, CORS, "unknown"),
        ("other", 402, {}, "unknown"),
        ("site", 409, {}, "error"),
    ],
)
def test_an_accepted_write_does_not_hide_a_failed_one(
    request, site, carry_out, host, status, headers, expected
):
    url = request.getfixturevalue(host).serve("/b", status=status, headers=headers)
    page = button(post(site.serve("/a")) + post(url))
    assert carry_out(site.serve("/", page), BUY).status == expected


@pytest.mark.parametrize("reply", [{"status": 500}, {"status": 404}, {"delay": 3600}], ids=str)
def test_a_write_whose_answer_the_page_ignores_may_fail(site, other, carry_out, monkeypatch, reply):
    monkeypatch.setattr(action_requests, "FOREIGN_ANSWER_SECONDS", 0.5)
    page = button(post(site.serve("/a")) + post(other.serve("/b", **reply), "no-cors"))
    assert carry_out(site.serve("/", page), BUY).status == "ok"


@pytest.mark.parametrize(
    "page", [form(""), button("alert('That voucher has expired')")], ids=["page", "dialog"]
)
def test_a_new_complaint_is_quoted(site, carry_out, page):
    old = "<p role=alert>We close at noon</p>"
    site.serve("/order", f"{old}<p role=alert>That voucher has expired</p>")
    result = carry_out(site.serve("/", old + page), BUY)

    assert result.status == "ok"
    assert warnings(result) == [("SITE_COMPLAINED", 'The site said: "That voucher has expired"')]


@pytest.mark.parametrize(
    "page",
    [
        form(""),
        "<a id=buy href=/order target=_blank>Bill</a>",
        "<a id=buy href=/slow download=bill.csv>Bill</a>",
        "<a id=buy href='data:text/csv,a' download=bill.csv>Bill</a>",
        button(
            "Object.assign(document.createElement('a'), "
            "{href: window.URL.createObjectURL(new Blob(['a'])), download: 'bill.csv'}).click()"
        ),
        button("window.open('/order')"),
    ],
    ids=["attachment", "popup", "slow link", "data", "blob", "window"],
)
def test_a_dropped_download_is_named(site, carry_out, monkeypatch, page):
    monkeypatch.setattr(step_warnings, "DOWNLOAD_START_SECONDS", 0.5)
    site.serve("/order", "a,b", headers=ATTACHMENT)
    site.hang("/slow")
    result = carry_out(site.serve("/", page), BUY)

    message = 'A step started a download of "bill.csv", which was not kept.'
    assert (result.error, warnings(result)) == (None, [("DOWNLOAD_DROPPED", message)])


@pytest.mark.parametrize(
    ("reply", "codes"), [("That voucher has expired", ["SITE_COMPLAINED"]), ("", [])]
)
def test_a_complaint_outlasts_its_page_but_a_hint_between_fills_does_not(
    site, carry_out, reply, codes
):
    site.serve("/order", "Thanks")
    page = "<main>" + form(
        """Total $5.00 <input name=code oninput="out.innerText = 'Codes differ'">"""
        f"""<input id=again oninput="out.innerText = '{reply}'">"""
    )
    page += "</main><p id=out role=alert></p>"
    result = carry_out(site.serve("/", page), fill("a"), Action("fill", "#again", ["a"]), BUY)
    assert (result.status, [warning.code for warning in result.warnings]) == ("ok", codes)
