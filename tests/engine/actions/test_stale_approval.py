"""In these pages, ``«a|b»`` is ``a`` at the preview and ``b`` afterwards."""

import re

import pytest

from django_browser_ops import Action
from django_browser_ops.engine.target_changes import changes
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.reading.snapshot import Snapshot

BUY = Action("click", "#buy")
BUTTON = "<button id=buy>Buy</button>"
PROSE = "<p>" + "Fine tea from the hills. " * 40 + "</p>"


def form(inside=""):
    return f"<form id=f method=post action=/order>{inside}{BUTTON}</form>"


def versions(page):
    return [re.sub(r"«(.*?)\|(.*?)»", group, page) for group in (r"\1", r"\2")]


def differences(page):
    before, after = (
        Targets(Snapshot.from_html(f"<body>{html}", url="https://shop.test/")).of(BUY)
        for html in versions(page)
    )
    return "; ".join(changes(before, after))


@pytest.mark.parametrize(
    "page",
    [
        form("<p>Total: $«20|25».00</p>"),
        form("<p>«20|25» credits</p>"),
        form("<p>Monday at 14:«20|25»</p>"),
        form("<aside class=order-summary>Tea $«20|25»</aside>"),
        form("<p class=countdown>$«20|25» for the next 00:09:59</p>"),
        form("<p class=promo-price>$«20|25»</p>"),
        form("<input name=qty value=«20|25»>"),
        form("<input type=hidden name=amount value=«20|25»>"),
        form("<select name=n><option «selected|»>20<option «|selected»>25</select>"),
        form() + "<input form=f name=qty value=«20|25»>",
        f"<div><h2>Tea</h2><p>€«20|25»</p>{form()}</div>",
        f"<div><h2>Tea</h2><p>€«20|25»</p><div>{BUTTON}</div></div>",
        f"<div>Tea <input id=qty value=«20|25»>{BUTTON}</div>",
        f"<input id=qty value=«20|25»>{BUTTON}",
        f"<h1>Tea</h1><p>Price: $«20|25»</p>{form()}",
        f"<main><p>«20|25» USD</p>{BUTTON}</main>",
        f"<div class=has-ads>{PROSE}<p>£«20|25»</p>{form()}</div>",
        form("Tea $5") + "<aside><b>Total</b><b>«20|25».00</b></aside>",
        form("Tea $5") + "<p>Total: «20|25»</p>",
        form("Tea $5") + "<p>Total: 1 0«20|25»,00 €</p>",
        form("Tea $5") + "<p>$«20|25» in total</p>",
        form("Tea $5") + "<p id=cartTotal>$«20|25»</p>",
        form("Tea $5") + "<table><tr><th>Total (3 items)<td>$«20|25»</table>",
        form("Tea $5") + "<p>Total: 3 items, $«20|25»</p>",
        form("Tea $5") + f"<dl><dt>About<dd>{PROSE}<dt>Total<dd>$«20|25»</dl>",
        "<form><button id=buy>Buy «20|25»</button></form>",
        "<form><button id=buy name=plan value=«20|25»>Buy</button></form>",
        "<form><button id=buy formaction=/pay/«20|25»>Buy</button></form>",
        f"<form action=https://shop«20|25».test/>{BUTTON}</form>",
        f"<base href=/«20|25»/><form action=order>{BUTTON}</form>",
        "<a id=buy href=/buy?item=«20|25»>Buy</a>",
    ],
    ids=lambda page: page[-90:],
)
def test_a_change_that_matters_is_reported_with_both_values(page):
    assert re.search("20.*25", differences(page))


@pytest.mark.parametrize(
    "noise",
    [
        "<p>It is 14:30:«05|41»</p>",
        "<p>2030-01-01T14:«30:05.12|31:41.98»Z</p>",
        "<p id=clock>«1735000000.12|1735000042.57»</p>",
        "<p role=timer>«09:59|09:12»</p>",
        "<p>Offer ends in «09:59|09:12»</p>",
        "<p>Your basket is reserved for «09:59|09:12»</p>",
        "<p>Seats held for «09:59|09:12» minutes</p>",
        "<p>Time left: «09:59|09:12»</p>",
        "<p>«09:59|09:12» remaining</p>",
        "<p>Order within «2 hrs 14 mins|59 mins» for delivery tomorrow</p>",
        "<p>Sale ends in «1d 2h 14m 5s|1d 2h 9m 41s»</p>",
        "<p>Updated «3|41» seconds ago</p>",
        "<div class=ad>«Socks|Total bargain: hats»</div>",
        "<div id=adSlot1>«Socks|Hats»</div>",
        "<div aria-label=Advertisement>«Socks|Hats»</div>",
        "<aside>«Socks|Hats»</aside>",
        "<p class=countdown>«4m 12s|3m 59s»</p>",
        "<p class=timer><b>«09|08»</b> : <b>«59|12»</b></p>",
        "<input type=hidden name=csrfmiddlewaretoken value=«abc|xyz»>",
        "«|<div class=banner>Sale</div>»",
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        form("Total: $20 {}"),
        form("{}"),
        "{}" + form("Total: $20"),
        "<p>$20</p>{}" + form(),
        "<div><p>$20</p>{}" + form() + "</div>",
        "{}" + BUTTON,
    ],
)
def test_clocks_adverts_and_tokens_are_no_change(layout, noise):
    assert differences(layout.format(noise)) == ""


@pytest.mark.parametrize(
    "page",
    [
        f"<p>Total visitors: «17|18»</p>{form()}",
        f"<p>It is 14:«30|31»</p>{BUTTON}",
        f"<div id=app>{PROSE}<p>«7|9» people are looking</p><p>$20</p>{form()}</div>",
        f"<ul><li>Tea $20 {form()}<li>Coffee $«5|6»</ul>",
        f"<form action=/order?csrf_token=«abc|xyz»>{BUTTON}</form>",
    ],
    ids=lambda page: page[-90:],
)
def test_the_rest_of_the_page_may_change(page):
    assert differences(page) == ""


@pytest.mark.parametrize(
    "wrapper",
    [
        "<div class=promo>{}</div>",
        "<div id=product-banner>{}</div>",
        "<p class=countdown role=timer>{}</p>",
        "<aside>{}</aside>",
        "<marquee>{}</marquee>",
    ],
)
@pytest.mark.parametrize("amount", ["Now $«20|25».00", "«20|25» credits", "<b>2</b><b>«0|5»</b>"])
@pytest.mark.parametrize(
    "layout", [form("{}"), "{}" + form("Delivery $5"), form("Total: $5") + "{}", "{}" + BUTTON]
)
def test_no_markup_takes_a_nearby_amount_out_of_the_guard(layout, wrapper, amount):
    assert re.search("20.*25", differences(layout.format(wrapper.format(amount))))


def test_a_distant_banner_counts_only_if_it_may_hold_the_price():
    page = f"<div class=banner>$«20|25»</div>{PROSE}"
    assert differences(page + form())
    assert not differences(page + form("Total: $5"))


def test_a_target_that_has_a_twin_now_is_not_chosen_between():
    with pytest.raises(InvalidInput, match="ambiguous"):
        differences(f"{BUTTON}«|{BUTTON}»")


@pytest.mark.browser
@pytest.mark.parametrize(
    ("page", "change"),
    [
        (form("<input name=a>Total: $«20|25»"), "was 'Total: $20' and is now 'Total: $25'"),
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


@pytest.mark.browser
def test_the_same_page_from_another_origin_is_stale(site, other, carry_out):
    moved = {"status": 302, "headers": {"Location": other.serve("/", form())}}
    result = carry_out(site.serve("/", form()), BUY, meanwhile=lambda: site.serve("/", **moved))

    assert f"origin was {site.url('')} and is now {other.url('')}" in result.error.message
    assert site.hits("/order") + other.hits("/order") == 0


@pytest.mark.browser
@pytest.mark.parametrize(
    ("script", "change"),
    [
        ("sum.innerText = '$60'", "is now 'Total: $60'"),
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


@pytest.mark.browser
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


@pytest.mark.parametrize(
    "term",
    [
        "<p>Table for two, reserved for «18|21»:30</p>",
        "<p>Delivery in «30|90» mins</p>",
        "<p class=promo>Free trial: «30|3» days</p>",
    ],
)
def test_a_time_or_a_duration_that_is_a_term_of_the_order_may_not_change(term):
    assert differences(f"<form>{term}{BUTTON}</form>")
