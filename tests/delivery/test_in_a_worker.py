import pytest

from django_browser_ops import cancel, recheck_watch, watch
from django_browser_ops.delivery.courier import AT_ONCE, AT_ONCE_TO_A_URL
from django_browser_ops.testing import check_watch
from tests.delivery.receivers import asked, posts, verified
from tests.support.waiting import until

pytestmark = pytest.mark.slow


def test_a_kill_between_a_change_and_its_delivery_loses_no_notice(site, page, manage, configure):
    configure(LEASE_SECONDS=3)
    check_watch(watched := asked(page, watch, every=3600, notify=site.hang("/hook"), delay=0))
    site.serve("/mug", "<h1>Mug</h1><p>A green mug that holds a pint of tea.</p>")
    recheck_watch(watched.pk, actor_id="user:1")
    worker = manage("runbrowserworker")
    until(lambda: posts(site), timeout=90)
    worker.kill()
    worker.wait()
    site.serve("/hook", status=204)
    manage("runbrowserworker")
    until(lambda: len(posts(site)) > 1, timeout=90)
    first, second = verified(site)[:2]
    assert first == second
    assert "{+green+}" in second["data"]["text"]
    assert len({each.headers["webhook-id"] for each in posts(site)}) == 1


def test_a_slow_receiver_holds_up_no_work_and_no_other_receiver(site, page, hook, manage):
    slow = site.hang("/slow")
    for _ in range(AT_ONCE + 1):
        cancel(asked(page, notify=slow).pk, actor_id="user:1")
    manage("runbrowserworker")
    until(lambda: site.hits("/slow") >= AT_ONCE_TO_A_URL, timeout=90)
    asked(page, notify=hook)
    until(lambda: site.hits("/hook/s3cret-token"))
    assert site.hits("/slow") == AT_ONCE_TO_A_URL


def test_a_burst_worker_sends_its_notices_before_it_exits(site, page, hook, manage):
    for _ in range(3):
        asked(page, notify=hook)
    assert manage("runbrowserworker", "--burst").wait(timeout=90) == 0
    assert len(verified(site)) == 3
