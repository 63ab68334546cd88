"""Only real differences are reported."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from django_browser_ops.values.diffs import data_diff, markdown_diff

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
    assert gone == [{"pointer": "/1", "before": {"sku": 2}, "after": None}]


def table(*rows):
    return "\n".join(f"| {row.replace(' ', ' | ')} |" for row in ("A B", "--- ---", *rows))


@pytest.mark.parametrize(
    ("before", "after", "has_changed"),
    [
        ("- a\n- b", "- b\n- a", False),
        ("1. a\n2. b", "1. b\n2. a", False),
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
