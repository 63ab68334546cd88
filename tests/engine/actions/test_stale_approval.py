"""The guard in a real browser. ``«a|b»`` is ``a`` at the preview and ``b`` afterwards."""

import pytest

from django_browser_ops import Action, approve, invoke, run
from tests.engine.guard.pages import BUTTON, BUY, CEILING, form, rows, versions
from tests.support.operations import ACTOR
from tests.support.proposals import performed

pytestmark = pytest.mark.browser


@pytest.mark.parametrize(
    ("page", "change"),
    [
        (form("<input name=a>Total: $«20|25»"), "Total: $25', which the reviewer never saw"),
        (form("<input name=a><input name=qty value=«1|9»>"), "qty held '1' and now holds '9'"),
        (f"<input name=a>«{BUTTON}|»", "'#buy' is missing"),
        (f"<input name=a>«{BUTTON}|<a id=buy href=/order>Buy</a>»", 'is now link "Buy"'),
    ],
)
def test_a_stale_page_stops_even_the_first_step(site, carry_out, page, change):
    before, after = versions(page)
    steps = (Action("fill", "[name=a]", ["x"]), BUY)
    result = carry_out(site.serve("/", before), *steps, meanwhile=lambda: site.serve("/", after))

    assert (result.error.code, result.error.retryable) == ("APPROVAL_STALE", False)
    assert change in result.error.message
    assert [step["outcome"] for step in result.data["steps"]] == ["not_dispatched"] * 2
    assert site.hits("/order") == 0


def test_the_same_page_from_another_origin_is_stale(site, other, carry_out):
    moved = {"status": 302, "headers": {"Location": other.serve("/", form())}}
    result = carry_out(site.serve("/", form()), BUY, meanwhile=lambda: site.serve("/", **moved))

    assert f"origin was {site.url('')} and is now {other.url('')}" in result.error.message
    assert site.hits("/order") + other.hits("/order") == 0


@pytest.mark.parametrize(
    ("script", "change"),
    [
        ("sum.innerText = '$60'", "'Total: $60', which the reviewer never saw"),
        ("f.action = '/elsewhere'", "/elsewhere"),
        ("note.innerText = 'Renews monthly'", "Renews monthly"),
    ],
)
def test_what_an_earlier_step_changes_stops_the_next(site, carry_out, script, change):
    page = form(f'<input name=qty oninput="{script}"> Total: <b id=sum>$20</b><p id=note></p>')
    result = carry_out(site.serve("/", page), Action("fill", "[name=qty]", ["3"]), BUY)

    assert result.error.code == "APPROVAL_STALE"
    assert change in result.error.message
    assert [step["outcome"] for step in result.data["steps"]] == ["done", "not_dispatched"]
    assert all(visit.method == "GET" for visit in site.visits)


def test_the_steps_own_typing_and_ticking_are_no_change(site, carry_out):
    site.serve("/order", "Thanks")
    page = form(
        """<p>Total: $20</p><p id=now></p>
        <textarea name=to oninput="echo.innerText = this.value;
            used.innerText = this.value.length"></textarea>
        <p>For <b id=echo>nobody</b>, with love</p><p><b id=used>0</b>/200 characters</p>
        <input type=checkbox name=ok onchange="hint.hidden = true"><p id=hint>Please agree</p>
        <script>setInterval(() => now.innerText = new Date().toISOString().slice(11), 200);
            now.innerText = new Date().toISOString().slice(11)</script>"""
    )
    steps = (Action("fill", "textarea", ["Ada Lovelace"]), Action("check", "[name=ok]"), BUY)

    assert carry_out(site.serve("/", page), *steps).error is None
    assert site.hits("/order") == 1


@pytest.mark.parametrize(("total", "sent"), [("$24.00", 1), ("$40.00", 0)])
def test_the_total_is_read_once_the_field_is_left_and_the_page_is_still(
    site, carry_out, total, sent
):
    site.serve("/order", "Thanks")
    site.serve("/quote", total, delay=0.3)
    quote = "setTimeout(async () => sum.innerText = await (await fetch('/quote')).text(), 700)"
    page = form(f'<input name=town onblur="{quote}"><p>Total <b id=sum>$20.00</b></p>')
    steps = (Action("fill", "input", ["Leeds"]), BUY)
    result = carry_out(site.serve("/", page), *steps, max_total=CEILING)

    assert site.hits("/order") == sent
    assert result.data["total"] == {"amount": total[1:], "currency": None, "text": f"Total {total}"}


@pytest.mark.parametrize(
    "total",
    [
        "<style>b:before { content: '€' }</style>Total <b>24.90</b>",
        "Total $25<span style='font-size: 60%'>99</span>",
        "<div style='display: flex'><p>Total</p><p>$20</p><p>per month</p></div>",
        "<p>Total $20</p><details><summary>More</summary>Total $40</details>",
    ],
)
def test_a_total_is_read_as_it_is_drawn(site, carry_out, total):
    result = carry_out(site.serve("/", form(total)), BUY, max_total=CEILING)
    assert (result.error.code, site.writes) == ("APPROVAL_STALE", [])


def test_a_candidate_follows_its_row_and_a_parameter_names_one(
    site, carry_out, previewed, admin_user
):
    site.serve("/delete", "Deleted")
    url = site.serve("/", rows("bug", "junk", "wish"))
    offered = run(actor_id=ACTOR, run_id="run:1", kind="inspect", url=url).data["actions"]
    reordered = rows("wish", "bug", "junk")
    assert carry_out(url, offered[1], meanwhile=lambda: site.serve("/", reordered)).error is None

    approval = previewed(url, Action("click", "button", within="{{param:label}}"), uses=2)
    approve(approval.pk, by=admin_user)
    results = [
        performed(invoke(approval.pk, actor_id=ACTOR, params={"label": label}))
        for label in ("bug", "wis")
    ]
    assert site.writes == [("/delete", "label=junk"), ("/delete", "label=bug")]
    assert "The nearest are 'wish'" in results[1].error.message


@pytest.mark.parametrize(("asked", "sent"), [("$20", 1), ("$400", 0)])
def test_a_dialog_that_names_another_sum_is_not_accepted(site, carry_out, asked, sent):
    site.serve("/order", "Thanks")
    page = form("Total $20") + f"<script>f.onsubmit = () => confirm('Pay {asked}?')</script>"
    result = carry_out(site.serve("/", page), Action("click", "#buy", dialog="accept"))
    assert (site.hits("/order"), result.error is None) == (sent, bool(sent))
