import pytest

from django_browser_ops import Action
from django_browser_ops.reading.actions.targets import Targets
from django_browser_ops.reading.snapshot import Snapshot

BUTTON = "<button id=buy>Buy</button>"


def targets(html):
    return Targets(Snapshot.from_html(f"<form>{html}</form>", url="https://shop.test/"))


@pytest.mark.parametrize(
    ("html", "missing"),
    [
        ("<textarea name=a required></textarea>" + BUTTON, True),
        ("<input name=a type=checkbox required>" + BUTTON, True),
        ("<input name=a type=radio required><input name=a type=radio>" + BUTTON, True),
        ("<select name=a required><option value=''>Size<option>S</select>" + BUTTON, True),
        ("<select name=a required><option>S</select>" + BUTTON, False),
        ("<input name=a type=radio required><input name=a type=radio checked>" + BUTTON, False),
        ("<input name=a required value=1>" + BUTTON, False),
        ("<fieldset disabled><input name=a required></fieldset>" + BUTTON, False),
        ("<input name=a required><button id=buy formnovalidate>Buy</button>", False),
        ("<input name=a required><button id=buy type=button>Buy</button>", False),
    ],
)
def test_a_field_is_missing_only_if_the_browser_would_say_so(html, missing):
    found = targets(html).missing_fields(Action("click", "#buy"), [])
    assert found == ['the field "a"'] * missing


@pytest.mark.parametrize(
    ("kind", "text", "limit"),
    [("text", "abc", None), ("text", "abcd", 3), ("text", "😀😀", 3), ("number", "1234", None)],
)
def test_maxlength_is_counted_as_a_browser_does(kind, text, limit):
    page = targets(f"<input type={kind} maxlength=3>")
    assert page.exceeded_maxlength(Action("fill", "input", [text])) == limit
