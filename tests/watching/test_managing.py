"""A watch can be changed, paused, rechecked and deleted, and announces only what was asked for."""

from datetime import timedelta

import pytest
from django.utils import timezone

from django_browser_ops import cancel_watch, delete_watch, recheck_watch, update_watch
from django_browser_ops.api.inline_crawls import InlineCrawl
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.models import Change, Crawl, Delivery, Operation, Watch
from django_browser_ops.signals import watch_changed
from django_browser_ops.watching import checks
from django_browser_ops.watching.conditions import Conditions
from django_browser_ops.watching.data_diffs import DataDiffer
from tests.crawling.pages import heard
from tests.watching.pages import ROWS, table


def test_when_keeps_every_change_and_announces_some(start, check):
    job = start(schema=ROWS, when={"price": "falls"}, notify="mailto:a@example.com")
    with heard(watch_changed) as announced:
        for price in (5, 6, 4):
            check(job, table(Mug=price, Pot=9))
    assert [change.is_wanted for change in job.changes.all()] == [False, True]
    assert (len(announced), Delivery.objects.count()) == (1, 1)
    assert (job.summary, job.changed_at) == ("2 items", job.changes.last().created_at)


@pytest.mark.parametrize(
    ("condition", "after", "expected"),
    [
        ("falls", {"name": "Mug", "price": "$4.50"}, True),
        ("falls", {"name": "Jug", "price": 1}, False),
        ("rises", {"name": "Mug", "price": 6}, True),
        ({"below": 3}, {"name": "Jug", "price": 1}, True),
        ({"below": 9}, {"name": "Mug", "price": 5, "note": "New"}, False),
        ({"above": 9}, {"name": "Mug", "price": 6}, False),
        ({"becomes": "free"}, {"name": "Mug", "price": "Free"}, True),
    ],
)
def test_a_condition_is_about_one_items_changed_value(condition, after, expected):
    before = [{"name": "Mug", "price": 5}]
    conditions = Conditions({"price": condition}, DataDiffer(guesses=False))
    assert bool(conditions.met(before, [after])) == expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"schema": ROWS, "key": "sku"}, "not in the schema"),
        ({"schema": ROWS, "when": {"cost": "falls"}}, "not in the schema"),
        ({"schema": ROWS, "when": {"price": {"below": "5"}}}, "must be"),
        ({"when": {"price": "falls"}}, "needs a schema"),
        ({"ignore": "("}, "regular expressions"),
        ({"urls": ["https://example.com/"]}, "either url or urls"),
    ],
)
def test_wrong_rules_are_refused(start, arguments, message):
    with pytest.raises(InvalidInput, match=message):
        start(**arguments)


def test_an_update_keeps_the_value_and_moves_the_next_check(start, check):
    check(job := start(), "<p>Open. Seen 1 times</p>")
    job = update_watch(job.pk, actor_id=job.actor_id, every=60, ignore=r"Seen \d+")
    assert job.due_at < timezone.now() + timedelta(seconds=61)
    check(job, "<p>Open. Seen 2 times</p>")
    assert not job.changes.exists()


def test_a_pause_and_a_recheck_outlast_a_running_check(start, site):
    site.serve("/", "<p>Text</p>")
    job = start()
    owner = {"actor_id": job.actor_id}
    checks.start_check(job.pk)
    recheck_watch(job.pk, **owner)
    InlineCrawl(job.checks.get()).perform()
    checks.start_check(job.pk)
    update_watch(job.pk, paused=True, **owner)
    InlineCrawl(job.checks.get(state="running")).perform()
    assert checks.first_due_at() is None
    with pytest.raises(InvalidInput, match="paused"):
        recheck_watch(job.pk, **owner)
    assert update_watch(job.pk, paused=False, **owner).due_at
    cancel_watch(job.pk, **owner)
    with pytest.raises(InvalidInput, match="cancelled"):
        update_watch(job.pk, paused=False, **owner)


def test_deleting_leaves_nothing(start, check):
    job = start()
    for text in ("Open", "Shut"):
        check(job, f"<p>{text}</p>")
    checks.start_check(recheck_watch(job.pk, actor_id=job.actor_id).pk)
    for call in (update_watch, recheck_watch, delete_watch):
        with pytest.raises(NotAuthorized):
            call(job.pk, actor_id="somebody else")
    delete_watch(job.pk, actor_id=job.actor_id)
    assert [model.objects.count() for model in (Watch, Change, Crawl, Operation)] == [0] * 4


def test_each_of_several_urls_is_judged_by_itself(start, check, site):
    urls = [site.url(path) for path in ("/a", "/b", "/c")]
    site.serve("/a", "<p>Open</p>")
    site.serve("/b", "<p>Open</p>")
    check(job := start(url=None, urls=urls, delay=0))
    site.serve("/a", status=500)
    site.serve("/b", "<p>Shut</p>")
    site.serve("/c", "<p>New</p>")
    check(job)
    found = [(change.url, change.kind) for change in job.changes.all()]
    assert found == [(urls[1], "changed"), (urls[2], "added")]
    assert job.failure.startswith(f"1 of 3 pages failed. {urls[0]}: HTTP_ERROR")
    assert job.value[urls[0]].strip() == "Open"


def test_a_watch_that_cannot_keep_its_interval_says_so(start, check):
    check(job := start(every=60), "<p>Text</p>")
    Watch.objects.update(started_at=timezone.now() - timedelta(seconds=200))
    check(job)
    assert "not 60 s" in job.lateness
    check(job)
    assert not job.is_late
