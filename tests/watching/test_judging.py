"""Appearing, going, flipping, controls, files, and the values of an earlier release."""

import json
from datetime import timedelta
from io import BytesIO
from zipfile import ZipFile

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


@pytest.mark.parametrize("stored", ["", '[{"name": "Jug", "price": 1}]'])
@pytest.mark.parametrize(
    "failure",
    ["HTTP_ERROR: The site answered with HTTP status 404.", "The page showed nothing to compare."],
)
def test_what_an_earlier_release_found_absent_appears(start, check, failure, stored):
    job = start(schema=ROWS)
    Watch.objects.update(failure=failure, failures=2, baseline_json=stored)
    check(job, table(Mug=5, Pot=9))
    assert kinds(job) == ["added"]


@pytest.mark.parametrize(
    ("title", "target", "expected"),
    [("Block plane", "/p/block-plane", ["changed"]), ("Alder Works", "/p/alder-saw", ["removed"])],
)
def test_a_page_under_a_new_name_has_not_gone(start, check, site, title, target, expected):
    site.serve("/p/plane", page := f"<title>{title}</title>{PRODUCT}")
    check(job := start(url=site.url("/p/plane")))
    site.serve(target, page.replace("48", "44"))
    site.serve("/p/plane", status=301, headers={"Location": target})
    check(job)
    check(job)
    assert kinds(job) == expected


@pytest.mark.parametrize(
    ("versions", "expected"),
    [("A-AA", []), ("A--A", ["removed", "added"]), ("ABABA", ["changed"]), ("A-B", ["changed"])],
)
def test_a_sites_page_must_stay_gone_and_flips_once(start, check, site, versions, expected):
    job = start(follow="site", delay=0)
    for version in versions:
        site.serve("/a", f"<p>Version {version}</p>", status=404 if version == "-" else 200)
        check(job, '<p>The index of <a href="/a">one page</a></p>')
    assert kinds(job) == expected


def test_after_an_upgrade_dates_in_place_of_a_sentence_are_a_change(start, check):
    job = start()
    Watch.objects.update(baseline_json=json.dumps("# Termine\n\nZurzeit ist nichts frei."))
    check(job, "<h1>Termine</h1>" + "".join(f"<p>{day}. Mai, 9:30</p>" for day in range(1, 9)))
    assert kinds(job) == ["changed"]


@pytest.mark.parametrize("lack", ["Sold out", ""])
def test_one_item_without_a_required_value_is_not_a_list_that_has_gone(start, check, lack):
    schema = ROWS | {"items": ROWS["items"] | {"required": ["name", "price"]}}
    check(job := start(schema=schema, key="name"), table(Mug=5, Pot=9, Jug=2))
    for _ in range(2):
        check(job, table(Mug=4, Pot=lack, Jug=2))
    assert (kinds(job), job.failures) == ([], 2)
    assert "make it optional" in job.failure


def word_file(text, *, saved_at):
    main = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f'<document xmlns="{main}"><body><p><r><t>{text}</t></r></p></body></document>'
    links = "http://schemas.openxmlformats.org/package/2006/relationships"
    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"
    link = f'<Relationship Id="a" Type="{kind}" Target="word/document.xml"/>'
    with ZipFile(content := BytesIO(), "w") as package:
        package.writestr("[Content_Types].xml", "<Types/>")
        package.writestr("_rels/.rels", f'<Relationships xmlns="{links}">{link}</Relationships>')
        package.writestr("word/document.xml", body)
        package.comment = saved_at
    return content.getvalue()


def test_an_office_file_is_watched_by_its_text(start, check):
    job = start()
    headers = {"Content-Type": "application/octet-stream", "Content-Disposition": "attachment"}
    for fee, saved_at in ((40, b"May"), (40, b"June"), (45, b"July")):
        check(job, word_file(f"The fee is {fee} euros.", saved_at=saved_at), headers=headers)
    assert job.changes.get().text == "The fee is [-40-]{+45+} euros."
