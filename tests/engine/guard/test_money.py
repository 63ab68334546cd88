import pytest

from django_browser_ops import Action
from django_browser_ops.errors import InvalidInput
from tests.engine.guard.pages import (
    BUTTON,
    BUY,
    CEILING,
    PROSE,
    after_a_fill,
    form,
    objection,
    on_a_later_page,
)


def lines(text):
    return "".join(f"<p>{line}</p>" for line in text.split(" ; "))


@pytest.mark.parametrize(
    "inside",
    [
        lines("Subtotal $20.00 ; Tax $1.60 ; Total $21.60"),
        lines("Due today $25.00"),
        lines("You will be charged 24 dollars."),
        lines("Total (3 items): $24.00 USD"),
        lines("Total (incl. $4 tax): $24"),
        lines("Total $21.60 ; Includes $3.60 VAT ; Free shipping on orders over $50"),
        lines("Subtotal $30.00 ; Coupon −$10.00 ; Total $20.00 ; Total savings: $30.00"),
        lines("Total items: 30 ; Total $20.00 ; Your store credit: $100.00"),
        lines("Total $21.60 ; or 4 payments of $5.40"),
        lines("Tea <s>$35.00</s> $20.00 ; Total $19<sup>99</sup>"),
        lines("Total $20.00 ; Tea $15.00 ; Delivery $5.00"),
        "<dl><dt>Tea<dd>$20<dt>Total<dd>$24</dl>",
        "<table><tr><th>Item<th>Total<tr><td>Tea<td>$20<tr><th><h3>Order total</h3><td>$24</table>",
        "<div><p>$20</p><p>Tea</p></div><div><p>$24</p><p>Total</p></div>",
        "<label>Order total <input readonly value=$24></label>",
        "<p>Total $24</p><label><input type=checkbox> Express $40</label>",
        "<p>Total $24</p><input type=hidden name=amount value=2400>",
        "<p>Total $24</p><input type=hidden name=price_id value=999>",
    ],
)
def test_one_plain_total_within_the_ceiling_is_paid(inside):
    assert on_a_later_page(inside, max_total=CEILING) == ""


@pytest.mark.parametrize(
    ("total", "currency"),
    [
        ("Gesamtbetrag (inkl. 19 % MwSt.) {},00 €", "EUR"),
        ("Total TTC {},00 €", "EUR"),
        ("Yhteensä {},00 €", "EUR"),
        ("Att betala {}:-", "SEK"),
        ("Do zapłaty: {},00 zł", "PLN"),
        ("Итого {} руб.", "RUB"),
        ("お支払い金額（税込） {}円", "JPY"),
        ("الإجمالي {} ر.س", "SAR"),
    ],
)
def test_a_total_is_read_in_other_languages(total, currency):
    within, over = (
        on_a_later_page(total.format(amount), first="", max_total=("25", currency))
        for amount in (24, 26)
    )
    assert within == ""
    assert "max_total is 25" in over


@pytest.mark.parametrize(
    ("inside", "said"),
    [
        (lines("Total $25.01"), "max_total is 25.00 USD"),
        (lines("Total $25<sup>99</sup>"), "$25.99"),
        (lines("You will be charged 400 dollars"), "max_total is"),
        (lines("Total €20"), "max_total is"),
        (lines("Total $20 CAD"), "max_total is"),
        (lines("Total (CAD) $20"), "max_total is"),
        (lines("Total $20 ; Prices are in Canadian dollars."), "names CAD"),
        (lines("Total 20"), "Pass total"),
        (lines("Tea: 5 × $20.00"), "Pass total"),
        (lines("Total 5 × $20.00"), "not plainly a single sum"),
        (lines("Total from $20"), "not plainly a single sum"),
        (lines("Total $20/mo"), "not plainly a single sum"),
        (lines("Total $20 ; per month"), "not plainly a single sum"),
        (lines("Total $20 + shipping"), "not plainly a single sum"),
        (lines("Total $20 kwa mwezi"), "not plainly a single sum"),
        (lines("Estimated total $20"), "not plainly a single sum"),
        (lines("Total $2k"), "not plainly a single sum"),
        (lines("Total: Calculating…"), "Pass total"),
        (lines("Total $20 ; Shipping: calculating…"), "not final"),
        (lines("Total $20 ; Due today $5"), "two totals"),
        (lines("Total $20 ; Total with extras $40"), "max_total is"),
        (lines("Total $20 ; Usafirishaji $9.90"), "on top of"),
        (lines("Jumla kuu $40 ; Total $20"), "max_total is"),
        (lines("Total $20 ; Per person"), "stands by"),
        (lines("Total $20 ; Freight is billed separately."), "stands by"),
        (lines("Total $20 ; Plus shipping and duties"), "stands by"),
        (lines("Total $20 ; Shipping (free over $50) $9"), "max_total is"),
        (lines("Tea $20 ; Total $20 ; Pot $20 ; Total $20"), "several orders"),
        (lines("Order 1 of 2 ; Total $20 ; Order 2 of 2 ; Total $20"), "several orders"),
        ("<div>Total $20</div><div>Total $45 <button>Buy</button></div>", "max_total is"),
        (lines("Total $20 ; Renews automatically."), "never saw"),
        ("<table><tr><th>Price<th>Total<tr><td>$20<td>$100</table>", "Pass total"),
        ("<p>Total $20</p><input type=hidden name=amount value=999>", "would send 999"),
        ("<p>Total $20</p><select><option selected>Gold $99</select>", "max_total is"),
        (lines("We will charge your card ending 4242."), "Pass total"),
    ],
)
def test_anything_else_stops_the_step_that_pays(inside, said):
    assert said in on_a_later_page(inside, max_total=CEILING)


@pytest.mark.parametrize(
    ("outside", "stops"),
    [
        (f"{PROSE}<aside>Due today $40</aside>", True),
        ("<p>Plus shipping $9</p>", True),
        ("<h2>You may also like</h2><p>Kettle $49</p>", False),
        ("<footer>Pay later on orders up to $900. Your subscription</footer>", False),
    ],
)
def test_outside_the_order_only_what_may_be_paid_counts(outside, stops):
    assert bool(on_a_later_page("Total $20", outside=outside, max_total=CEILING)) == stops


@pytest.mark.parametrize(
    ("inside", "stops"),
    [
        ("Jumla kuu <b id=sum>$21</b><p>Kettle $49</p>", False),
        ("<p id=sum>Jumla kuu: $21</p>", False),
        ("Jumla kuu <input id=sum value=21>", False),
        ("Jumla kuu <b id=sum>$26</b>", True),
        ("Jumla kuu €<b id=sum>21</b>", True),
        ("<b id=sum>$21</b>/month", True),
        ("2 × <b id=sum>$21</b>", True),
        ("<b id=sum>$21 kwa mwezi</b>", True),
        ("<b id=sum>…</b>", True),
        ("<b id=sum>$21</b><p>Total $40</p>", True),
        ("<p>Total $21</p>", True),
        ("<p>Estimated total including fees <b id=sum>$21</b></p>", False),
        ("<b id=sum>$21</b><p>Your card ending 4242 will be charged $45</p>", True),
        ("<p id=sum>$21</p><p>Billed monthly for 24 months</p>", True),
    ],
)
def test_the_total_element_gives_the_sum_whatever_its_label(inside, stops):
    assert bool(on_a_later_page(inside, max_total=CEILING, total="#sum")) == stops


@pytest.mark.parametrize(
    ("inside", "stops"),
    [
        ("<b id=sum>$20</b><p>Kettle $«49|59»</p>", False),
        ("<b id=sum>$«20|19»</b>", True),
        ("<b id=sum>«$|£»20</b>", True),
        ("<b id=sum>$20</b>«| a month»", True),
        ("<b id=sum>$20</b>«| om måneden»", True),
        ("<b id=«sum|gone»>$20</b>", True),
    ],
)
def test_a_total_element_alone_must_show_the_sum_that_was_seen(inside, stops):
    assert bool(objection(form(inside), total="#sum")) == stops


def test_a_total_element_alone_must_be_in_the_preview():
    with pytest.raises(InvalidInput, match="add max_total"):
        objection(form(), total="#sum")


@pytest.mark.parametrize("uses", [None, 3])
@pytest.mark.parametrize(
    "page",
    [
        form("Total $«20|19»"),
        form("Total «$|£»20"),
        form("Total $20«| per month»"),
        form("«1|5» × Tea, $20 each"),
        form("<p>Tea $20</p>«|<p>Tea $20</p>»"),
        form("«<s>$99</s> $20|$99»"),
        form("«20|25» credits"),
        form("<p class=ad>Now $«20|25»</p>"),
        form("<select name=a><option selected>Gold, $«5|6»</select>"),
        form("Tea $5") + f"{PROSE}<aside>Due today $«20|400»</aside>",
        form("Tea $5") + "<p>Total: «20|25»</p>",
        form() + "<table><tr><th>Item<th>EUR<tr><td>Rent<td>«200|900».00</table>",
        form("Tea $5") + "<p>Total: «$5|forty dollars»</p>",
        form("Tea $5") + "«<p>Coupon -$4</p>|»",
        form("Tea $5") + "<p>Prices are in «USD|CAD»</p>",
        form("Tea $5") + "«|<p>Renews each year</p>»",
    ],
    ids=lambda page: page[-70:],
)
def test_without_terms_any_other_sum_stops_unless_nothing_is_paid(page, uses):
    assert "Pass max_total" in objection(page, uses=uses)
    assert "max_total" not in objection(page, uses=uses, total=False)


@pytest.mark.parametrize(
    ("first", "later", "stops"),
    [
        ("Total $20", "Total $20", False),
        ("Tea $20", lines("1 Tea $20 ; Subtotal $20 ; Total $20"), False),
        ("Tea $20", "Thank you", False),
        (lines("Tea $20 ; Free delivery over $99"), "Total $99", True),
        ("Total $20", "Total $20 per month", True),
        ("Total $20", lines("Total $20 ; Shipping $20"), True),
        ("Tea $20", "5 × Tea $20", True),
        ("Tea $20", "Total <input name=a readonly value=99>", True),
    ],
)
def test_a_later_page_may_only_restate_what_was_seen(first, later, stops):
    assert bool(on_a_later_page(later, first=first)) == stops


def test_the_prices_in_a_lists_other_records_are_left_out():
    page = f"<ul><li>Tea $«20|{{}}» {BUTTON}<li>Coffee $«5|20» <button>Buy</button></ul>"
    assert objection(page.format(20)) == ""
    assert "Tea $5" in objection(page.format(5))


@pytest.mark.parametrize(
    ("inside", "stops"),
    [
        ("<p>Total $«20|24»</p>", False),
        ("<p>Tea $20</p>«|<p>Delivery $4</p>»<p>Total $«20|24»</p>", False),
        ("<p>Total $«20|24»</p><input type=hidden name=amount value=«2000|2400»>", False),
        ("<p>Total $«20|26»</p>", True),
        ("<p>Total $20</p><input name=qty value=«1|5»>", True),
        ("<p>Total $20</p><input name=seats value=«1|5»>", True),
        ("<label>Tip ($) <input value=«0|9»></label><p>Total $20</p>", True),
    ],
)
@pytest.mark.parametrize(
    "check", [after_a_fill, lambda html, **terms: objection(form(html), **terms)]
)
def test_a_total_may_change_up_to_the_ceiling(check, inside, stops):
    assert bool(check(inside, max_total=CEILING)) == stops


@pytest.mark.parametrize(("pays", "stops"), [(True, False), (False, True)])
def test_the_step_that_pays_is_the_last_unless_one_is_marked(pays, stops):
    steps = (Action("click", "#buy", pays=pays), Action("click", "a", expect="Receipt"))
    pages = [form("Total $20"), "<a href=/receipt>Receipt</a>"]
    assert bool(objection(pages[0], *steps, pages=pages, max_total=CEILING)) == stops


def test_a_wait_is_not_the_step_that_pays():
    steps = (BUY, Action("wait", "#buy"))
    assert "Step 1" in objection(form("Tea $20"), *steps, max_total=CEILING)
