"""What may change once steps have begun, and under ``max_total``. See ``test_stale_approval``."""

from contextlib import nullcontext
from dataclasses import replace

import pytest

from django_browser_ops import Action, Context
from django_browser_ops.api.proposals import preview_request
from django_browser_ops.engine.stale_approval import StaleApprovalCheck
from django_browser_ops.errors import ApprovalStale
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import leased_operation
from django_browser_ops.values.target import Target
from tests.engine.actions.test_stale_approval import BUY, form, versions

STEPS = [Action("fill", "#note", ["Ring twice"]), BUY]
CEILING = ("25.00", "USD")


def is_stale(inside, *, done=1, **terms):
    before, after = (
        Targets(Snapshot.from_html(html, url="https://shop.test/"))
        for html in versions(form(f"<input id=note>{inside}"))
    )
    request = preview_request("https://shop.test/", STEPS, budget=None, **terms)
    operation = leased_operation(request, Context(actor_id="a", run_id="r"))
    try:
        StaleApprovalCheck(operation, list(map(before.of, STEPS))).target(after, 1, done=done)
    except ApprovalStale:
        return True
    return False


@pytest.mark.parametrize(
    "inside",
    [
        "<p>«0|3» of 3 selected</p>",
        "<p>«|Draft saved at 14:30»</p>",
        "<p>Revision «4|5»</p>",
        "<p>«Choose a day|Mo Tu 1 2 3 4 5»</p>",
        "<input name=slug value=«a|ring-twice»>",
        "<input type=hidden name=items-TOTAL_FORMS value=«1|2»>",
        "<input type=checkbox name=item value=7 «|checked»>",
    ],
)
def test_what_a_step_sets_off_is_no_change(inside):
    assert not is_stale(f"<p>Tea $5</p>{inside}")


@pytest.mark.parametrize(
    "inside",
    [
        "<p>«0|25» €</p>",
        "<p>«20|25» seats</p>",
        "<p>«|Gift wrap $4»</p>",
        "<p>«|Costs 40 credits»</p>",
        "<p>«|Renews each year»</p>",
        "<input type=hidden name=amount value=«|99»>",
        "<input name=a value=«$5|$99»>",
        "<input type=hidden name=payee value=«ada|eve»>",
    ],
)
def test_a_changed_amount_or_payee_still_is(inside):
    assert is_stale(f"<p>Tea $5</p>{inside}")


@pytest.mark.parametrize("done", [0, 1])
@pytest.mark.parametrize(
    ("inside", "stale"),
    [
        ("<p>Total: $«20|25».00</p>", False),
        ("<p>Total: «20|24,99 USD»</p>", False),
        ("<p>Total: $«20|24»</p><input type=hidden name=amount value=«2000|24»>", False),
        ("<p>Total: $«20.00|25.01»</p>", True),
        ("<p>Total: $30</p>", True),
        ("<p>Total: «20|26»</p>", True),
        ("<p>Total: «$20|€20»</p>", True),
        ("<p>Total: «$20|CAD 20»</p>", True),
        ("<p>Total: $«20|1,020.00»</p>", True),
        ("<p class=promo>Now $«20|99»</p>", True),
        ("<p>Subtotal: $20</p><p>You owe $«20|99»</p>", True),
        ("<p>Total: $20</p><input type=hidden name=amount value=«20|99»>", True),
        ("<p>Total: $«20|24»</p><input type=hidden name=amount value=«2000|2400»>", False),
        ("<p>Total: $«20|24»</p><p>Free delivery over $99</p>", False),
        ("<p>Total (with $«3|4» tax): $«20|24»</p>", False),
        ("<p>Total (with $«3|16» tax): $«20|99»</p>", True),
        ("<p>Total savings: $5</p><p>Due today: $«20|99»</p>", True),
        ("<p>Total: $20</p><p>«|Plus shipping $40»</p>", True),
        ("<p>«<s>$99</s> $20|$99»</p>", True),
        ("<label>Order total <input name=a readonly value=«$5|$24»></label>", False),
        ("<label>Order total <input name=a readonly value=«$5|$99»></label>", True),
        ("<label>Order total <input name=a disabled value=«5|99»></label>", True),
        ("<select name=a><option selected>Gold, «$5|$24» a year</select>", False),
        ("<select name=a><option selected>Gold, «$5|$99» a year</select>", True),
    ],
)
def test_a_total_may_change_up_to_the_ceiling_in_its_currency(inside, stale, done):
    assert is_stale(inside, done=done, max_total=CEILING) == stale


@pytest.mark.parametrize(
    ("inside", "stale"),
    [
        ("<h2>«First|Second» title</h2><input name=title value=«a|b»>", False),
        ("<p>Total: «41|42» entries</p>", False),
        ("<p>Tea $«5|6»</p>", True),
        ("<p>«<s>$99</s> $20|$99»</p>", True),
        ("<p>Total: $20</p><p>«|Plus shipping $4»</p>", True),
        ("<p>«20|2000» credits</p>", True),
        ("<label>Weight <input name=a value=«1.50|2.50»></label>", False),
        ("<label>Order total <input name=a readonly value=«5.00|99.00»></label>", True),
        ("<select name=a><option selected>Gold, «$5|$6»</select>", True),
        ("<input type=hidden name=payee value=«ada|eve»>", True),
    ],
)
def test_a_standing_approval_outlasts_new_text_but_no_new_price(inside, stale):
    assert is_stale(inside, done=0, uses=3) == stale


@pytest.mark.parametrize(
    ("first", "later", "ceiling", "stale"),
    [
        ("Tea $20", "Tea $15, tax $5. Total: $20", None, False),
        ("Tea $20. Free delivery over $99", "Total: $20", None, False),
        ("Tea $20. Free delivery over $99", "Total: $99", None, True),
        ("Tea $20. Free delivery over $99", "You owe $99", CEILING, True),
        ("Tea $20", "Total: $20. Plus shipping $40", None, True),
        ("Tea $20", "<table><tr><th>Price<th>Total<tr><td>$20<td>$100</table>", CEILING, True),
        ("Tea $20", "<input name=amount value=999>", CEILING, True),
        ("Tea $20", "Total <input name=a readonly value=20>", None, False),
        ("Tea $20", "Total <input name=a readonly value=99>", None, True),
        ("Tea $20", "<select name=a><option selected>$99 a year</select>", None, True),
        ("Tea $20", "<select name=a><option selected>$99 a year</select>", CEILING, True),
        ("Tea $20", "Total: $24<input type=hidden name=price_id value=999>", CEILING, False),
    ],
)
def test_a_later_page_asks_for_no_more_than_was_seen_or_allowed(first, later, ceiling, stale):
    before, after = (
        Targets(Snapshot.from_html(form(html), url="https://shop.test/")) for html in (first, later)
    )
    request = preview_request("https://shop.test/", [BUY, BUY], budget=None, max_total=ceiling)
    operation = leased_operation(request, Context(actor_id="a", run_id="r"))
    expected = Target(selector="", role="", name="", page_origin="https://shop.test", seen="later")
    with pytest.raises(ApprovalStale) if stale else nullcontext():
        StaleApprovalCheck(operation, [before.of(BUY), expected]).target(after, 1, done=1)


@pytest.mark.parametrize(
    ("plan", "stale"), [("b", False), ("c", True), ("Gold $500.00", True), ("Silver $20.00", False)]
)
def test_a_parameter_chooses_no_option_above_the_ceiling(plan, stale):
    options = {"a": "Bronze $10.00", "b": "Silver $20.00", "c": "Gold $500.00"}
    html = "".join(f"<option value={value}>{label}" for value, label in options.items())
    page = Targets(Snapshot.from_html(form(f"<select>{html}</select>"), url="https://shop.test/"))
    step = Action("select", "select", ["{{param:plan}}"])
    request = preview_request("https://shop.test/", [step], budget=None, max_total=CEILING, uses=3)
    request = replace(request, kind="act", params={"plan": plan})
    operation = leased_operation(request, Context(actor_id="a", run_id="r"))
    with pytest.raises(ApprovalStale, match="500") if stale else nullcontext():
        StaleApprovalCheck(operation, [page.of(step, varies=True)]).target(page, 0, done=0)
