from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from django_browser_ops import cancel, cancel_crawl, crawl, rerun, run, watch
from django_browser_ops.api.maintenance import prune, recover
from django_browser_ops.delivery import notices
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.lifecycle import fencing
from django_browser_ops.models import Delivery, Operation
from django_browser_ops.testing import check_watch, fake_browser, perform_waiting
from tests.delivery.receivers import MAIL, OWNER, asked, posts, verified
from tests.support.operations import leased, run_out


def test_a_result_is_posted_and_mailed_once(site, page, hook, mailoutbox):
    operation = asked(page, notify=[hook, MAIL, hook])
    perform_waiting()
    perform_waiting()
    [payload] = verified(site)
    assert payload["type"] == "operation.finished"
    assert payload["data"]["operation_id"] == str(operation.pk)
    assert payload["data"]["result"] == operation.wait().to_dict()
    [mail] = mailoutbox
    assert mail.to == ["owner@example.com"]
    assert "A blue mug" in mail.body


def test_run_sends_its_own_notices_and_no_others(site, page, hook):
    cancel(asked(page, notify=hook).pk, actor_id="user:1")
    result = asked(page, run, notify=hook)
    assert [each["data"]["operation_id"] for each in verified(site)] == [str(result.operation_id)]


def test_a_notice_stands_and_falls_with_its_cause(page):
    operation = asked(page, notify=MAIL)
    with transaction.atomic():
        cancel(operation.pk, actor_id="user:1")
        assert Delivery.objects.get().payload["data"]["error"]["code"] == "CANCELLED"
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()


def test_the_reaper_tells_of_a_lost_operation(mailoutbox):
    operation = leased(notify=[MAIL]).operation
    run_out(operation)
    fencing.expire(operation.pk)
    recover()
    assert ["SESSION_UNKNOWN" in mail.body for mail in mailoutbox] == [True]


def test_work_without_notify_never_touches_deliveries(page, crawled):
    with CaptureQueriesContext(connection) as queries:
        asked(page, run)
        crawled(page, render="never")
    assert not [query for query in queries if "delivery" in query["sql"]]


def test_a_key_attaches_only_with_the_same_addresses(page):
    first = asked(page, notify=MAIL, idempotency_key="k")
    assert asked(page, notify=[MAIL], idempotency_key="k") == first
    with pytest.raises(NotAuthorized, match="different request"):
        asked(page, notify="mailto:other@example.com", idempotency_key="k")


def test_a_result_that_is_used_again_is_told_of_too(page, mailoutbox):
    asked(page, run)
    asked(page, run, max_age=60, run_id="run:2", notify=MAIL)
    assert (Operation.objects.count(), len(mailoutbox)) == (1, 1)
    assert Delivery.objects.get().run_id == "run:2"


def test_a_rerun_tells_the_same_addresses(page):
    assert rerun(asked(page, notify=MAIL).pk, actor_id="user:1").notify == [MAIL]


def test_a_large_result_is_named_as_left_out(site, page, hook, monkeypatch, mailoutbox):
    monkeypatch.setattr(notices, "MAX_PART_BYTES", 100)
    asked(page, run, notify=[hook, MAIL])
    data = verified(site)[0]["data"]
    assert (data["status"], data["result"], data["omitted"]) == ("ok", None, ["result"])
    assert "too large" in mailoutbox[0].body


def test_a_crawl_has_one_notice_with_its_final_counts(site, page, hook, crawled, mailoutbox):
    job = crawled(
        site.serve("/", '<p>Our shop</p><a href="/mug">Mug</a>'),
        notify=[hook, MAIL],
        render="never",
    )
    [payload] = verified(site)
    assert (payload["type"], payload["data"]["is_complete"]) == ("crawl.finished", True)
    assert payload["data"]["counts"] == job.counts
    assert "Pages: 2 ok" in mailoutbox[0].body


def test_a_cancelled_crawl_has_a_notice(page):
    job = cancel_crawl(crawl(**OWNER, url=page, notify=MAIL).pk, actor_id="user:1")
    data = Delivery.objects.get().payload["data"]
    assert (data["state"], data["counts"]) == ("cancelled", job.counts)


def test_a_change_is_mailed_with_its_diff_and_links(configure, mailoutbox):
    configure(SITE_URL="https://ops.example")
    pages = {(url := "https://shop.example/mug"): "<h1>Mug</h1><p>It ships in May.</p>"}
    with fake_browser(pages):
        check_watch(watched := watch(**OWNER, url=url, every=3600, notify=MAIL))
        pages[url] = pages[url].replace("May", "June")
        check_watch(watched)
    [mail] = mailoutbox
    assert mail.subject == "Changed: shop.example/mug"
    assert "It ships in [-May-]{+June+}." in mail.body
    assert f"Page: {url}\n" in mail.body
    assert f"https://ops.example/admin/django_browser_ops/watch/{watched.pk}/change/" in mail.body


def test_a_failing_watch_has_one_notice(site, hook):
    url = site.serve("/down", status=500)
    watched = asked(url, watch, every=3600, notify=hook, retries=0, delay=0)
    for _ in range(4):
        check_watch(watched)
    assert [(each["type"], each["data"]["failures"]) for each in verified(site)] == [
        ("watch.failing", 3)
    ]


def test_fake_browser_posts_nothing_and_leaves_nothing_to_workers(site, page, hook):
    with fake_browser({page: "<h1>Mug</h1>"}) as browser:
        asked(page, notify=hook).wait()
        cancel(asked(page, notify=hook).pk, actor_id="user:1")
    perform_waiting()
    assert [each.payload["data"]["status"] for each in browser.webhooks] == ["ok"]
    assert not posts(site)


@pytest.mark.parametrize("call", [run, crawl])
def test_a_webhook_that_cannot_be_signed_is_refused_at_the_call(call, page, hook, configure):
    configure(WEBHOOK_SECRET=None)
    with pytest.raises(InvalidInput, match="WEBHOOK_SECRET"):
        asked(page, call, notify=hook)


def test_pruning_leaves_what_is_still_to_be_sent(site, page, hook):
    down = site.serve("/down", status=503)
    asked(page, run, notify=[hook, down])
    prune(timedelta(0))
    assert (Operation.objects.count(), Delivery.objects.get().address) == (0, down)
