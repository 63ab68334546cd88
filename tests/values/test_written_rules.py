import pytest

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.written_rules import (
    parse_conditions,
    parse_interval,
    written_conditions,
    written_interval,
)


@pytest.mark.parametrize("text", ["9000", "150m", " 150 Minutes ", "2.5h", "2h30m", "2 h 30 min"])
def test_an_interval_is_read_as_people_write_it_and_written_without_rounding(text):
    assert written_interval(parse_interval(text)) == "2 h 30 min"


@pytest.mark.parametrize("text", ["", "soon", "1 month", "5ms", "-5m", "1,5h", "2h30", "nan"])
def test_an_unclear_interval_is_refused(text):
    with pytest.raises(InvalidInput, match="such as 45s"):
        parse_interval(text)


@pytest.mark.parametrize(
    ("line", "when"),
    [
        ("price falls", {"price": "falls"}),
        (" price=Rises ", {"price": "rises"}),
        ("unit price: below 9.5", {"unit price": {"below": 9.5}}),
        ("in_stock becomes True", {"in_stock": {"becomes": True}}),
        ("river becomes Angel falls", {"river": {"becomes": "Angel falls"}}),
        ('sku becomes "12"', {"sku": {"becomes": "12"}}),
        ("stock becomes 'In stock'", {"stock": {"becomes": "In stock"}}),
    ],
)
def test_a_condition_is_read_as_people_write_it_and_survives_being_written(line, when):
    assert parse_conditions([line, ""]) == when == parse_conditions(written_conditions(when))


def test_a_second_condition_does_not_silently_replace_the_first():
    with pytest.raises(InvalidInput, match="has two"):
        parse_conditions(["price falls", "price above 5"])
