import pytest

from django_browser_ops.reading.extraction.gaps import describe_gaps
from django_browser_ops.reading.extraction.unmatched import Unmatched
from tests.reading.extraction.lists.reading import array, objects

SCHEMA = objects("title", rows=array(objects("name", price="number")))


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ({"title": "", "rows": [{"name": "A", "price": 0}]}, []),
        ({"title": None, "rows": []}, ["No value was found for /title; /rows."]),
        ({"title": "T", "rows": [{"name": "A"}]}, ["No value was found for /rows/*/price."]),
        (
            {"title": "T", "rows": [{"name": "A", "price": 1}, {"name": "B"}]},
            ["Some items have no value: /rows/*/price in 1 of 2, first at /rows/1/price."],
        ),
    ],
)
def test_what_the_data_lacks_is_said(data, said):
    assert describe_gaps(data, SCHEMA, []) == said


def test_a_selector_that_matched_nothing_is_not_said_twice():
    unmatched = Unmatched(pattern="/rows/*", selector="li", attribute=None)
    assert describe_gaps({"title": "T"}, SCHEMA, [unmatched]) == []


def test_the_other_branch_of_a_union_is_not_missing():
    assert describe_gaps({"b": "B"}, {"anyOf": [objects("a"), objects("b")]}, []) == []


def test_many_properties_are_counted():
    [said] = describe_gaps({}, objects(*map(str, range(20))), [])
    assert said.endswith("/11; and 8 more.")
