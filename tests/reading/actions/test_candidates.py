import pytest

from django_browser_ops.reading.actions.candidates import MAX_ACTIONS, candidate_actions
from django_browser_ops.reading.snapshot import Snapshot

FORM = """<a href="/help">Help</a><label for="mail">Email address</label><input id="mail">
<label>Size <select name="size"><option value="s">Small<option value="l">Large</select></label>
<span id="terms">I agree</span><input type="checkbox" aria-labelledby="terms" name="agree">
<input type="hidden"><button disabled>Pay</button><button id="add">Add to cart</button>"""


def actions(html, instruction=None):
    return candidate_actions(Snapshot.from_html(html, url="https://shop.test/"), instruction)


def test_usable_controls_come_before_links():
    assert [tuple(action.values()) for action in actions(FORM)] == [
        ('textbox "Email address"', "fill", "#mail"),
        ('combobox "Size"', "select", 'select[name="size"]'),
        ('checkbox "I agree"', "check", 'input[name="agree"]'),
        ('button "Add to cart"', "click", "#add"),
        ('link "Help"', "click", 'a[href="/help"]'),
    ]


@pytest.mark.parametrize(
    ("instruction", "selector"),
    [("put it in the cart", "#add"), ("type my email", "#mail"), ("get help", 'a[href="/help"]')],
)
def test_an_instruction_ranks_its_target_first(instruction, selector):
    assert actions(FORM, instruction)[0]["selector"] == selector


def test_a_named_option_becomes_the_argument():
    assert actions(FORM, "choose large")[0]["arguments"] == ["l"]


def test_ranking_looks_past_the_number_that_is_returned():
    found = actions("".join(f'<a href="/{n}">Page {n}</a>' for n in range(200)), "page 150")
    assert len(found) == MAX_ACTIONS
    assert found[0]["description"] == 'link "Page 150"'
