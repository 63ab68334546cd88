"""Only real differences are reported."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from django_browser_ops.values.diff_lines import marked_lines, plain_text
from django_browser_ops.values.matching import PatienceMatcher
from django_browser_ops.watching.amounts import number_in
from django_browser_ops.watching.data_diffs import data_diff
from django_browser_ops.watching.noise import Noise
from django_browser_ops.watching.text_diffs import markdown_diff

ITEMS = st.lists(st.fixed_dictionaries({"sku": st.integers(0, 5), "price": st.integers(0, 3)}))


@given(ITEMS, st.randoms(), st.sampled_from([None, "sku"]))
def test_a_new_order_is_no_change_and_anything_else_is_one(items, random, key):
    shuffled = random.sample(items, len(items))
    assert data_diff({"all": items}, {"all": shuffled}, key=key) == []
    assert data_diff(items, [*shuffled, {"sku": 1, "price": 1}], key=key)


def test_values_are_compared_as_json():
    assert data_diff({"a": 1.0, "b": None}, {"a": 1}) == []
    assert data_diff({"a/b": 1}, {"a/b": True}) == [
        {"pointer": "/a~1b", "before": 1, "after": True}
    ]


def test_what_is_gone_points_into_the_earlier_data():
    gone = data_diff([{"sku": 1}, {"sku": 2}], [{"sku": 1}], key="sku")
    assert gone == [{"pointer": "/1", "before": {"sku": 2}, "after": None, "item": 2}]


def table(*rows):
    return "\n".join(f"| {row.replace(' ', ' | ')} |" for row in ("A B", "--- ---", *rows))


@pytest.mark.parametrize(
    ("before", "after", "has_changed"),
    [
        ("- a\n- b", "- b\n- a", False),
        ("1. a\n2. b", "1. b\n2. a", True),
        ("- Oak\n- $5\n- Ash\n- $9", "- Oak\n- $9\n- Ash\n- $5", True),
        ("- Oak\n- $5\n- Ash\n- $9", "- Ash\n- $9\n- Oak\n- $5", False),
        ("| a |\n| b |", "| b |\n| a |", False),
        ("## A\n\n$1\n\n## B\n\n$2", "## B\n\n$2\n\n## A\n\n$1", False),
        ("## A\n\n$1\n\n## B\n\n$2", "## A\n\n$2\n\n## B\n\n$1", True),
        ("# In\n\n- a\n\n# Out\n\n- b", "# In\n\n- b\n\n# Out\n\n- a", True),
        ("```\n- a\n- b\n```", "```\n- b\n- a\n```", True),
        ("- a\n- a", "- a", True),
        (
            "Shop\n\n[a](/a)\n\n$1\n\n[b](/b)\n\n$2\n\nBye",
            "Shop\n\n[b](/b)\n\n$2\n\n[a](/a)\n\n$1\n\nBye",
            False,
        ),
        ("[a](/a)\n\n$1\n\n[b](/b)\n\n$2", "[a](/a)\n\n$2\n\n[b](/b)\n\n$1", True),
        ("In\n\n[a](/a)\n\nOut\n\n[b](/b)", "In\n\n[b](/b)\n\nOut\n\n[a](/a)", True),
        (table("In ", "a 1", "b 2", "Out "), table("In ", "b 2", "a 1", "Out "), False),
        (table("In ", "a 1", "Out ", "b 2"), table("In ", "b 2", "Out ", "a 1"), True),
        (table("a 1", "b ", "c 3"), table("c 3", "b ", "a 1"), False),
    ],
)
def test_markdown_may_move_its_items_rows_and_sections(before, after, has_changed):
    assert bool(markdown_diff(before, after)) == has_changed


@pytest.mark.parametrize(
    ("before", "after", "has_changed"),
    [
        ("Posted just now", "Posted about an hour ago", False),
        ("Ada, 59m ago", "Ada, 1 hour, 2 minutes ago", False),
        ("vor 3 Minuten", "vor einer Stunde", False),
        ("Ships in 3 days", "Ships in 9 days", True),
        ("![a](http://a/b?X-Amz-Date=1&w=9)", "![a](http://a/b?X-Amz-Date=2&w=9)", False),
        ("[a](http://a/b;jsessionid=1?utm_id=1)", "[a](http://a/b?_wpnonce=2)", False),
        ("[a](http://a/watch?v=1)", "[a](http://a/watch?v=2)", True),
        ('{"a": 1.0, "b": [2]}', '{"b":[2],"a":1}', False),
        ('{"a": 1}', '{"a": "1"}', True),
        ("<feed><updated>1</updated><entry/>", "<feed><updated>2</updated><entry/>", False),
        ("<feed><entry><updated>1</updated>", "<feed><entry><updated>2</updated>", True),
        ("Visitors: 12\n\nOpen", "Visitors: 13\n\nOpen", False),
        ("- Visitors: 12\n\nOpen", "Open", False),
        ("Visitors: 12, open", "Visitors: 13, shut", True),
    ],
)
def test_noise_is_no_change(before, after, has_changed):
    assert bool(markdown_diff(before, after, noise=Noise([r"Visitors: \d+"]))) == has_changed


def test_amounts_that_swap_places_have_changed():
    assert len(data_diff({"prices": [5, 9]}, {"prices": [9, 5]})) == 2


def test_a_diff_marks_words_and_names_items():
    text = markdown_diff("The plane is $48.00 today.", "The plane is $44.00 today.")
    assert plain_text(marked_lines(text)) == "The plane is $[-48.00-]{+44.00+} today."
    data = data_diff(*({"all": [{"sku": "P", "price": n}]} for n in (5, 4)), key="sku")
    assert plain_text(marked_lines(data)) == "P › price: [-5-] → {+4+}"


@settings(derandomize=True)
@given(st.randoms(use_true_random=True), st.sampled_from([2, 20, 2_000]))
def test_the_matches_of_long_texts_rebuild_the_new_one(random, variety):
    old = [str(random.randrange(variety)) for _ in range(200)]
    new = [each if random.random() < 0.9 else "new" for each in old if random.random() < 0.9]
    steps = PatienceMatcher(old, new).get_opcodes()
    parts = (old[a:b] if tag == "equal" else new[c:d] for tag, a, b, c, d in steps)
    assert [each for part in parts for each in part] == new


@pytest.mark.parametrize(
    ("text", "number"),
    [("$1,299.50", 1299.5), ("1.299,50 €", 1299.5), ("₹1,29,900", 129900), ("0.125", 0.125)],
)
def test_a_price_in_text_is_a_number(text, number):
    assert number_in(text) == number
