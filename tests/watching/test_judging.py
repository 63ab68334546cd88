"""Appearing, going, flipping, controls, files, and the values of an earlier release."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from django_browser_ops.models import Watch
from tests.watching.pages import ROWS, table

PRICE = {"type": "object", "properties": {"price": {"type": "number"}}, "required": ["price"]}
PRODUCT = '<h1>Plane</h1><p class="price">$48.00</p><button>Add to cart</button>'
SOLD_OUT = {"body": "<h1>Plane</h1><p>Currently unavailable.</p>"}


def kinds(job):
    return [change.kind for change in job.changes.all()]


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        ({}, {"status": 404}),
        ({"only": ".price"}, SOLD_OUT),
        ({"only": ".price"}, {"body": '<h1>Plane</h1><p class="price"></p>'}),
        ({"schema": PRICE}, SOLD_OUT),
    ],
)
def test_appearing_is_a_change_at_once_and_going_when_confirmed(start, check, arguments, absent):
    check(job := start(**arguments), **absent)
    assert (job.failure, bool(job.absence)) == ("", True)
    check(job, PRODUCT)
    assert (kinds(job), job.absence) == (["added"], "")
    check(job, **absent)
    assert kinds(job) == ["added"]
    assert job.due_at < timezone.now() + timedelta(minutes=1)
    check(job)
    assert kinds(job) == ["added", "removed"]


def test_a_blank_page_is_not_an_absent_price(start, check):
    check(job := start(schema=PRICE), PRODUCT)
    for _ in range(2):
        check(job, "<body></body>")
    assert (kinds(job), job.failures) == ([], 2)


@pytest.mark.parametrize(
    ("target", "expected"),
    [("/", ["removed"]), ("/p/saw", ["removed"]), ("/en/p/plane/", ["changed"])],
)
def test_a_redirect_to_another_page_is_a_going(start, check, site, target, expected):
    site.serve("/p/plane", PRODUCT)
    check(job := start(url=site.url("/p/plane"), schema=PRICE))
    site.serve(target, PRODUCT.replace("48", "2"))
    site.serve("/p/plane", status=302, headers={"Location": target})
    check(job)
    check(job)
    assert kinds(job) == expected


@pytest.mark.parametrize(("versions", "count"), [("ABABABAABBAB", 1), ("ABAA", 2), ("ABBA", 2)])
def test_a_page_that_flips_is_announced_once(start, check, versions, count):
    job = start()
    for version in versions:
        check(job, f"<p>Version {version}</p>")
    assert job.changes.count() == count


@pytest.mark.parametrize(
    ("before", "after", "shown"),
    [
        ("<button disabled>Buy</button>", "<button>Buy</button>", "[-Disabled: Buy-]"),
        ("<select><option>May</select>", "<select><option>May<option>June</select>", "June+}"),
    ],
)
def test_the_state_of_a_control_is_a_change(start, check, before, after, shown):
    check(job := start(), f"<p>Book</p>{before}")
    check(job, f"<p>Book</p>{after}")
    assert shown in job.changes.get().text


def test_a_file_is_watched_by_its_bytes(start, check):
    job = start()
    for content in (b"\0\1\2", b"\0\1\2", b"\0\1\3"):
        check(job, content, headers={"Content-Type": "application/zip"})
    assert (kinds(job), job.failure) == (["changed"], "")


@pytest.mark.parametrize(
    ("stored", "schema", "count"),
    [
        ("Name Price\n\n**Mug** 5\n\nPot 9\n\nCookies?", None, 0),
        ("Name Price\n\n**Mug** 6\n\nPot 9", None, 1),
        ([{"name": "Mug", "price": None}], ROWS, 0),
        ([{"name": "Mug", "price": 6}], ROWS, 1),
    ],
)
def test_after_an_upgrade_only_a_replaced_value_is_a_change(start, check, stored, schema, count):
    job = start(schema=schema)
    Watch.objects.update(baseline_json=json.dumps(stored))
    check(job, table(Mug=5, Pot=9))
    assert job.changes.count() == count
    check(job, table(Mug=5, Pot=9, Jug=1))
    assert job.changes.count() == count + 1


@pytest.mark.parametrize(("price", "count"), [("48", 0), ("44", 1)])
def test_after_an_upgrade_the_same_words_are_the_same_value(start, check, price, count):
    check(job := start(schema=PRICE), PRODUCT)
    Watch.objects.update(baseline_json='{"price": 4800}', reader_version=0, memory={})
    check(job, PRODUCT.replace("48", price))
    assert job.changes.count() == count


def test_a_page_that_an_earlier_release_never_found_appears(start, check):
    job = start()
    Watch.objects.update(failure="HTTP_ERROR: The site answered with HTTP status 404.")
    check(job, PRODUCT)
    assert kinds(job) == ["added"]
