"""``when`` on lists, on nested fields and across an absence."""

from itertools import pairwise

import pytest

from django_browser_ops.models import Delivery
from django_browser_ops.models.watch import READER_VERSION
from django_browser_ops.watching.comparing import Comparer
from django_browser_ops.watching.confirming import PageMemory
from tests.watching.pages import ROWS, table

FALLS, RETURNS = {"price": "falls"}, {"in_stock": {"becomes": True}}


def shop(**in_stock):
    return [{"name": name, "in_stock": each} for name, each in in_stock.items()]


def prices(**by_name):
    return {"all": [{"name": name, "offer": {"price": each}} for name, each in by_name.items()]}


@pytest.mark.parametrize(
    ("when", "versions", "is_wanted"),
    [
        (FALLS, [{"price": 48}, None, {"price": 44}], True),
        (FALLS, [{"price": 48}, None, {"price": 48}], False),
        (FALLS, [{"price": 48}, {"price": None}, {"price": 40}, {"price": 44}], False),
        (FALLS, [{"price": "48,00 €"}, {"price": "Ausverkauft"}, {"price": "44,00 €"}], True),
        (FALLS, [prices(a=5, b=9), prices(b=9), prices(b=10), prices(b=10, a=4)], True),
        (FALLS, [prices(a=5, b=9), prices(b=9), prices(b=9, c=4)], False),
        (RETURNS, [shop(a=False), shop(a=True)], True),
        (RETURNS, [shop(a=True), shop(a=True, new=True)], False),
        (RETURNS, [shop(a=True), shop(renamed=True)], False),
        (RETURNS, [shop(a=True, b=True), shop(b=True), shop(a=True, b=True)], True),
        (RETURNS, [[], shop(first=True)], True),
        (RETURNS, [{"in_stock": True}, None, {"in_stock": True}], True),
    ],
)
def test_a_value_is_compared_with_the_last_one_seen(start, when, versions, is_wanted):
    job = start(schema=ROWS)
    job.when, job.reader_version = when, READER_VERSION
    comparer, memory = Comparer(job), PageMemory()
    for before, after in pairwise(versions):
        change = comparer.change(job.url, before, after, kind="changed", memory=memory)
        comparer.remember(change, memory)
    assert change.is_wanted == is_wanted


def test_a_notice_leads_with_a_fall_across_an_absence(start, check):
    check(
        job := start(schema=ROWS, key="name", when=FALLS, notify="mailto:a@example.com"),
        table(Mug=5, Pot=9),
    )
    check(job, status=404)
    check(job)
    check(job, table(Mug=6, Pot=8))
    assert Delivery.objects.get().payload["data"]["diff"][0]["item"] == "Pot"
