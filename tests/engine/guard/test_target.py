import re

import pytest

from django_browser_ops import Action
from django_browser_ops.errors import InvalidInput
from django_browser_ops.reading.actions.candidates import candidate_actions
from tests.engine.guard.pages import (
    BUTTON,
    BUY,
    CEILING,
    PROSE,
    after_a_fill,
    form,
    objection,
    page_of,
    rows,
)

LAYOUTS = [
    {},
    {"row": "<tr><td>{}</td></tr>", "around": "<table>{}</table>"},
    {"row": "<div class=row><div>{}</div></div>", "around": "<div><h2>Labels</h2>{}</div>"},
]
JUNK = Action("click", "button", within="junk")
NAMED = Action("click", "button", within="{{param:label}}")


@pytest.mark.parametrize("uses", [None, 3])
@pytest.mark.parametrize(
    "page",
    [
        form("<p>Monday at 14:«20|25»</p>"),
        form("<p>Delivery in «20|25» mins</p>"),
        form("<p class=promo>Free trial: «20|25» days</p>"),
        form("<p>Invoice «20|25»</p>"),
        form("<input name=qty value=«20|25»>"),
        form("<input type=hidden name=row value=«20|25»>"),
        form("<select name=n><option «selected|»>20<option «|selected»>25</select>"),
        form() + "<input form=f name=qty value=«20|25»>",
        f"<div><h2>Invoice «20|25»</h2>{form()}</div>",
        f"<main><h1>Invoice «20|25»</h1>{form('Danger zone')}</main>",
        f"<h1>Logo</h1><main><h1>Ticket (10«20|25»)</h1>{form()}</main>",
        f"<main><h1>Invoices</h1><h2>INV-«20|25»</h2><h2>Danger</h2>{form('Careful')}</main>",
        f"<main><h1>Server</h1><dl><dt>Name<dd>db-«20|25»</dl>{form()}</main>",
        form("<input type=hidden name=server_id value=5f0c2c1e-0000-4000-a000-«20|25»>"),
        form("<p class=ad-details>Sofa «20|25»</p>"),
        f"<div>Tea <input id=qty value=«20|25»>{BUTTON}</div>",
        f"<input id=qty value=«20|25»>{BUTTON}",
        f"<ul><li>Backup of 03:00:«20|25» {BUTTON}</ul>",
        "<form><button id=buy>Buy «20|25»</button></form>",
        "<form><button id=buy name=plan value=«20|25»>Buy</button></form>",
        "<form><button id=buy formaction=/pay/«20|25»>Buy</button></form>",
        f"<form action=https://shop«20|25».test/>{BUTTON}</form>",
        f"<base href=/«20|25»/><form action=order>{BUTTON}</form>",
        "<a id=buy href=/buy?item=«20|25»>Buy</a>",
    ],
    ids=lambda page: page[-70:],
)
def test_a_change_that_matters_is_reported_with_both_values(page, uses):
    assert re.search("20.*25", objection(page, uses=uses))


@pytest.mark.parametrize(
    "noise",
    [
        "<p>It is 14:«30|31»</p>",
        "<p>2030-01-01T14:«30:05.12|31:41.98»Z</p>",
        "<p>Last modified: Dec. «30|31», 2030, «9:05 a|11:22 p».m.</p>",
        "<p id=clock>«1735000000.12|1735000042.57»</p>",
        "<p role=timer>«09:59|09:12»</p>",
        "<p>Your basket is reserved for «09:59|09:12»</p>",
        "<p>Order within «2 hrs 14 mins|59 mins» for delivery tomorrow</p>",
        "<p>Updated «3|41» seconds ago</p>",
        "<p>«7|9» people are viewing this</p>",
        "<div id=adSlot1>«Socks|Hats»</div>",
        "<input type=hidden name=csrfmiddlewaretoken value=«abc|xyz»>",
        "<input type=hidden name=build value=«a1b2c3d4e5f6a7b8|f6a7b8a1b2c3d4e5»>",
    ],
)
def test_clocks_adverts_and_tokens_are_no_change(noise):
    for layout in (form("<p>Total: $20</p>{}"), "<div><p>$20</p>{}" + form() + "</div>"):
        assert objection(layout.format(noise)) == ""


@pytest.mark.parametrize(
    "page",
    [
        form("Total $20") + "<footer>Page: «142|113»ms, load «0.42|1.07»</footer>",
        "<p>«14|15» Uhr «59|00»</p>" + form("Total $20"),
        f"<p>Total visitors: «17|18»</p>{form()}",
        f"<div id=app>{PROSE}<p>Queue: «7|9»</p><p>Tea $20</p>{form()}</div>",
        f"<form action=/order?csrf_token=«abc|xyz»>{BUTTON}</form>",
    ],
    ids=lambda page: page[-70:],
)
def test_numbers_outside_the_record_never_matter(page):
    assert objection(page) == ""


def test_a_ceiling_lets_the_price_change_but_not_the_goods():
    page = form("<p>«Tea|{}» $«20|22»</p><p>Total $«20|22»</p>")
    assert objection(page.format("Tea"), max_total=CEILING) == ""
    assert "Kettle" in objection(page.format("Kettle"), max_total=CEILING)


def test_within_frees_the_rest_of_a_record():
    page = form("<p>Tea</p><p>Arrives March «3|4»</p>")
    assert "pass them as within" in objection(page)
    assert objection(page, Action("click", "#buy", within="Tea")) == ""


@pytest.mark.parametrize(
    ("inside", "stops"),
    [
        ("<p>«0|3» of 3 selected</p><p>«Please agree|Revision 5»</p>", False),
        ("<input name=slug value=«a|ring-twice»>", False),
        ("<input type=hidden name=items-TOTAL_FORMS value=«1|2»>", False),
        ("<input type=checkbox name=item value=7 «|checked»>", False),
        ("<input type=hidden name=amount value=«|99»>", True),
        ("<input type=hidden name=payee value=«ada|eve»>", True),
    ],
)
def test_what_a_step_sets_off_is_no_change_but_for_the_sum_or_the_payee(inside, stops):
    assert bool(after_a_fill(inside)) == stops


def test_a_click_may_not_put_another_card_in_the_place_of_the_one_that_was_seen():
    page = "<a id=next href=#>Next</a>" + form("<h2>{}</h2>")
    pages = [page.format("Ada"), page.format("Eve")]
    assert "Eve" in objection(pages[0], Action("click", "#next"), BUY, pages=pages)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("later", [("junk", "bug"), ("wish",), ("junk mail", "wish")])
def test_a_position_never_reaches_another_row(layout, later):
    plain = (re.sub("<input.*?>", "", rows(*names, **layout)) for names in (("bug", "junk"), later))
    before, after = plain
    last = "li:last-child button, tr:last-child button, .row:last-child button"
    assert "another record" in objection(f"«{before}|{after}»", Action("click", last))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_candidate_names_its_row_and_follows_it(layout):
    before = rows("bug", "junk", "junk mail", **layout)
    offered = candidate_actions(page_of(before).snapshot)
    assert [each["within"] for each in offered] == ["bug", "junk", "junk mail"]
    for later in (("junk mail", "bug", "wish", "junk"), ("junk",)):
        assert objection(f"«{before}|{rows(*later, **layout)}»", offered[1]) == ""
    assert objection(f"«{before}|{rows('junk mail', 'bug', **layout)}»", offered[1])


def test_within_stays_with_its_row_when_another_has_the_words_in_another_column():
    row = "<table><tr><td>«A-17|A-19»<td>Ann Lee<td><button>Delete</button></table>"
    assert "A-19" in objection(row, Action("click", "button", within="Ann Lee"))


def test_a_form_that_acts_on_ticked_rows_may_have_them_in_another_order():
    row = "<li><input type=checkbox name=file value={0}> {0}"
    page = form(f"<ul>«{row.format('a')}{row.format('b')}|{row.format('b')}{row.format('a')}»</ul>")
    assert objection(page, Action("check", "input", within="a"), BUY) == ""


def test_within_holds_the_pages_heading_but_not_its_count():
    page = "<h1>«2|3» labels of «sandbox|{}»</h1>" + rows("bug", "junk")
    assert objection(page.format("sandbox"), JUNK) == ""
    assert "production" in objection(page.format("production"), JUNK)


def test_rows_that_say_the_same_are_not_told_apart_by_position():
    with pytest.raises(InvalidInput, match="only a position"):
        objection(rows("junk", "junk"), Action("click", "li:nth-child(2) button"))


def test_a_notice_that_names_a_deleted_row_is_no_record():
    after = "<p role=alert>junk was deleted</p>" + rows("bug", **LAYOUTS[2])
    before = rows("bug", "junk", **LAYOUTS[2])
    assert "The nearest are" in objection(f"<div>«{before}|{after}»</div>", JUNK)


@pytest.mark.parametrize(
    ("label", "said"),
    [
        ("fix/typo", ""),
        ("new", ""),
        ("fix", "No record"),
        ("junk", "only a part of the name"),
        ("Report", "only a part of the name"),
        ("Ada", "only a part of the name"),
        ("No open tasks", "ambiguous"),
    ],
)
def test_a_parameter_names_one_whole_record(label, said):
    later = rows("new", "junk mail", "bulk mail", "Report (final)", "Ada & Sons", "fix/typo")
    page = f"«{rows('fix/typo', 'bug')}|{later}»"
    found = objection(page, NAMED, uses=3, given={"label": label})
    assert said in found
    assert bool(found) == bool(said)


@pytest.mark.parametrize(("verb", "stops"), [("delete", False), ("publish", True)])
def test_a_row_that_a_parameter_names_has_the_same_kind_of_target(verb, stops):
    row = "<li>{0} <form action=/rows/{1}/{2}><button aria-label='Drop {0}'>x</button></form>"
    before = row.format("bug", 1, "delete") + row.format("wish", 2, "delete")
    page = f"<ul>«{before}|{row.format('new', 31, verb)}»</ul>"
    assert bool(objection(page, NAMED, uses=3, given={"label": "new"})) == stops


def test_a_parameter_names_no_row_by_a_further_column():
    page = "<table><tr><td>hotfix<td>release<td><button>x</button></table>"
    assert "further column" in objection(page, NAMED, uses=3, given={"label": "release"})


def test_a_parameter_cannot_choose_between_kinds_of_control():
    with pytest.raises(InvalidInput, match="one kind of control"):
        objection("<li>bug <button>Edit</button><button>Delete</button>", NAMED, uses=3)


def test_a_target_that_has_a_twin_now_is_not_chosen_between():
    assert "ambiguous" in objection(f"{BUTTON}«|{BUTTON}»")


def test_a_missing_target_names_the_nearest_matches():
    page = "<a href=/>Home</a><button id=help>Help</button><button id=buy-now>Buy now</button>"
    with pytest.raises(InvalidInput, match='nearest matches are: button "Buy now" at #buy-now'):
        objection(page)
