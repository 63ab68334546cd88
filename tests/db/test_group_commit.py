import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection, connections, transaction

from django_browser_ops import Result, cancel
from django_browser_ops.db import group_commit
from django_browser_ops.db.group_commit import commit_with_others
from django_browser_ops.errors import FencedOut
from django_browser_ops.lifecycle.lease import Lease, acquire
from django_browser_ops.models import Actor
from tests.support.operations import ACTOR, history, leased, reserved, stored
from tests.support.waiting import until

pytestmark = [pytest.mark.sqlite, pytest.mark.usefixtures("transactional_db")]


def in_one_group(*calls):
    """Make each call in a thread, let all wait for one commit, and return their futures."""

    def in_thread(call):
        try:
            return call()
        finally:
            connections.close_all()

    def start_all():
        waiting = group_commit._writers[connection.alias].waiting
        for call in calls:
            futures.append(pool.submit(in_thread, call))
            until(lambda: len(waiting) == len(futures))

    futures = []
    with ThreadPoolExecutor(len(calls)) as pool:
        commit_with_others(start_all)
    return futures


def adding(name, then=lambda: None):
    def write():
        with transaction.atomic():
            Actor.objects.create(pk=name)
            then()
        return name, threading.get_ident()

    return partial(commit_with_others, write)


def names():
    return "".join(sorted(Actor.objects.values_list("pk", flat=True)))


def fail():
    raise ValueError("Refused.")


def test_one_thread_commits_for_all_and_each_gets_its_own_result():
    results = [each.result() for each in in_one_group(*map(adding, "abc"))]
    assert [name for name, _ in results] == ["a", "b", "c"]
    assert len({thread for _, thread in results}) == 1
    assert names() == "abc"


def test_a_write_that_fails_raises_in_its_own_thread_and_spoils_no_other():
    futures = in_one_group(adding("a"), adding("b", then=fail), adding("c"))
    assert [bool(each.exception()) for each in futures] == [False, True, False]
    assert names() == "ac"


def test_a_callback_that_fails_after_the_commit_repeats_no_write():
    futures = in_one_group(adding("a", then=lambda: transaction.on_commit(fail)), adding("b"))
    assert [each.result()[0] for each in futures] == ["a", "b"]


def test_a_callback_may_write_again():
    adding("a", then=lambda: transaction.on_commit(adding("b")))()
    assert names() == "ab"


def test_a_write_inside_a_transaction_is_rolled_back_with_it():
    with transaction.atomic():
        adding("a")()
        transaction.set_rollback(True)
    assert names() == ""


def test_one_group_leases_an_operation_once():
    operation = reserved()
    answers = [each.result() for each in in_one_group(*[partial(acquire, operation.pk, ACTOR)] * 4)]
    assert isinstance(answers[0], Lease)
    assert answers[1:] == ["attached"] * 3
    assert history(operation) == [("reserved", 0), ("starting", 1)]


def test_a_fenced_worker_stores_nothing_in_a_group_that_commits():
    def store(lease):
        lease.store(Result(status="ok", operation_id=lease.operation.pk), refused=[])

    fenced, held = leased(), leased()
    cancel(fenced.operation.pk, actor_id=ACTOR)
    refusal, success = in_one_group(partial(store, fenced), partial(store, held))
    assert isinstance(refusal.exception(), FencedOut)
    assert success.exception() is None
    assert [stored(each.operation).error_code for each in (fenced, held)] == ["CANCELLED", ""]
    assert stored(held.operation).outcome == "ok"
