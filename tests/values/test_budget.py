import pytest

from django_browser_ops import Budget
from django_browser_ops.errors import InvalidInput


def test_unset_fields_come_from_the_defaults_given():
    budget = Budget(max_seconds=60).filled_from(Budget(max_seconds=5, max_steps=3))
    assert (budget.max_seconds, budget.max_steps, budget.max_concurrent) == (60, 3, 4)


def test_another_budget_only_tightens_and_only_by_what_it_gives():
    budget = Budget(max_seconds=120, max_steps=2, max_bytes=500)
    tightened = budget.tightened_by(Budget(max_steps=9, max_bytes=100))
    assert (tightened.max_seconds, tightened.max_steps, tightened.max_bytes) == (120, 2, 100)


@pytest.mark.parametrize("value", [0, -1, True, "5", None, float("nan"), float("inf"), 10**12])
@pytest.mark.parametrize("name", ["max_seconds", "max_bytes", "max_concurrent"])
def test_a_bad_value_names_its_field(name, value):
    with pytest.raises(InvalidInput, match=name):
        Budget(**{name: value})


def test_only_seconds_may_be_a_fraction():
    assert Budget(max_seconds=0.5).max_seconds == 0.5
    with pytest.raises(InvalidInput, match="whole number"):
        Budget(max_steps=1.5)
