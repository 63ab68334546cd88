"""Work that cannot go on holds up no other, and actors take turns in each lane."""

import pytest
from django.db import OperationalError, transaction

from django_browser_ops import crawl
from django_browser_ops.crawling import scheduling, storing
from django_browser_ops.loop.scopes import Everything
from django_browser_ops.models import Crawl, Operation
from tests.crawling.pages import OWNER, page
from tests.loop.scenes import FETCH, QUICK, working
from tests.support.operations import elsewhere, leased, reserved, stored
from tests.support.waiting import until
from tests.worker.scenes import HeldPage, reaches

pytestmark = pytest.mark.usefixtures("transactional_db", "loopback")


def served(scope, **room):
    leases = scope.lease({"browser": 0, "fetch": 0} | room, [], most=sum(room.values()))
    return [lease.operation.actor_id for lease in leases]


def test_waiting_for_a_browser_gives_an_actor_no_lead_among_the_fetches():
    for _ in range(4):
        leased(actor_id="a")
    reserved(actor_id="a")
    for actor_id in "aaaabbbb":
        reserved(actor_id=actor_id, **FETCH)
    scope = Everything()
    assert [served(scope, browser=1, fetch=1) for _ in range(4)] == [["a"], ["b"], ["a"], ["b"]]


def test_a_loop_with_room_for_one_takes_the_oldest_of_either_lane():
    renders = ["never", "browser", "never"]
    operations, scope = [reserved(render=render) for render in renders], Everything()
    leases = [scope.lease({"browser": 1, "fetch": 1}, [], most=1) for _ in renders]
    assert [lease.operation for (lease,) in leases] == operations


@pytest.mark.postgresql
def test_a_locked_operation_holds_up_no_other_actor():
    locked, _ = (reserved(actor_id=actor_id) for actor_id in "ab")
    scope = Everything()
    with transaction.atomic():
        Operation.objects.select_for_update().get(pk=locked.pk)
        assert elsewhere(lambda: [served(scope, browser=1) for _ in range(2)]) == [[], ["b"]]


def test_a_crawl_that_cannot_be_fed_holds_up_no_other(site, monkeypatch, caplog):
    def feed(frontier):
        if frontier.crawl.pk == broken.pk:
            raise ValueError
        real(frontier)

    real, url = scheduling.feed, site.serve("/", page())
    monkeypatch.setattr(scheduling, "feed", lambda frontier: None)
    broken, job = (crawl(**OWNER, url=url, **QUICK) for _ in range(2))
    Crawl.objects.filter(pk=job.pk).update(served_at=job.created_at)
    monkeypatch.setattr(scheduling, "feed", feed)
    with working():
        assert job.wait(30).counts["ok"] == 1
    assert str(broken.pk) in caplog.text


def test_a_write_that_the_database_always_refuses_holds_up_no_other(site, monkeypatch):
    def commit(batch):
        if any(write.operation.pk == refused.pk for write in batch) and not is_mended:
            refusals.append(batch)
            raise OperationalError("canceling statement due to statement timeout")
        return real(batch)

    real, held, refusals, is_mended = storing.commit, HeldPage(site), [], False
    monkeypatch.setattr(storing, "commit", commit)
    refused = reserved(url=site.serve("/", page()), **FETCH)
    others = [reserved(url=held.url, **FETCH) for _ in range(3)]
    with working(held):
        try:
            until(lambda: refusals)
            held.set()
            for each in (*others, reserved(url=held.url, **FETCH)):
                assert each.wait(15).status == "ok"
        finally:
            is_mended = True
        reaches(refused, "closed")
    assert (stored(refused).outcome, site.hits("/")) == ("ok", 1)
