import pytest

from django_browser_ops import Action
from django_browser_ops.api.proposals import preview_request
from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.parameters import parse_params
from tests.engine.guard.pages import BUY, CEILING, URL, form, objection

FILL = Action("fill", "input", ["{{param:x}}"])


def typed(value, inside, **terms):
    return objection(form(inside), FILL, BUY, uses=3, given={"x": value}, **terms)


@pytest.mark.parametrize("value", ["50", " 50.0", "٥٠", "5e1", "0x32", "$50", "50 pcs", "50k"])
def test_an_undeclared_parameter_is_no_number_on_a_page_with_money(value):
    assert "Declare them" in typed(value, "<p>Tea $20</p><input name=n>")
    assert typed(value, "<p>Tea</p><input name=n>") == ""
    assert typed(value, "<p>Tea $20</p><input name=n>", params={"x": [value]}) == ""


@pytest.mark.parametrize("value", ["12 Orchard Lane", "2030-02-28", "Release 4.20"])
def test_text_with_a_number_in_it_is_text(value):
    assert typed(value, "<input name=n><p>Total $20</p>", max_total=CEILING) == ""


@pytest.mark.parametrize(
    "field", ["<label>Betrag ($) <input></label>", "<input name=amount>", "€ <input value=1>"]
)
def test_a_field_for_a_sum_takes_no_undeclared_text(field):
    assert "Declare them" in typed("500 for the roof", field)


def test_an_undeclared_parameter_chooses_no_option_with_a_price():
    page = form("<select><option value=a>Tea<option value=b>Gold $500</select>")
    step = Action("select", "select", ["{{param:x}}"])
    assert "Declare them" in objection(page, step, BUY, uses=3, given={"x": "b"}, max_total=CEILING)


@pytest.mark.parametrize(
    ("choices", "allowed", "refused"),
    [(range(1, 4), ["3", 1], ["4", "03", "1 ", True]), (["S", 7], ["S", "7"], ["s", ""])],
)
def test_a_declared_parameter_takes_only_its_choices(choices, allowed, refused):
    flow = preview_request(URL, [FILL], budget=None, uses=3, params={"x": choices}).flow
    for value in allowed:
        assert parse_params({"x": value}, [FILL], flow.params) == {"x": str(value)}
    for value in refused:
        with pytest.raises(InvalidInput, match=r"params\['x'\]"):
            parse_params({"x": value}, [FILL], flow.params)


@pytest.mark.parametrize(
    ("steps", "terms", "said"),
    [
        ([FILL], {}, "Pass uses"),
        ([FILL], {"uses": 1, "params": {"y": ["a"]}}, "no step refers to"),
        ([FILL], {"uses": 1, "params": {"x": "abc"}}, "must be a list"),
        ([FILL], {"uses": 1, "params": {"x": range(0)}}, "not empty"),
        ([BUY], {"total": False, "max_total": CEILING}, "nothing is paid"),
        ([BUY], {"total": True}, "total"),
        ([Action("click", "a", pays=True)] * 2, {}, "Only one step"),
        ([Action("click", "a", optional=True)], {}, "optional"),
    ],
)
def test_terms_that_cannot_hold_are_refused(steps, terms, said):
    with pytest.raises(InvalidInput, match=said):
        preview_request(URL, steps, budget=None, **terms)
