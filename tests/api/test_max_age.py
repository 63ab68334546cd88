"""``max_age`` gives an actor its own recent result of the same request, and nothing else."""

from datetime import timedelta

import pytest
from asgiref.sync import async_to_sync
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from pydantic import AwareDatetime, NaiveDatetime, create_model

from django_browser_ops import aenqueue, arun, cancel, run
from django_browser_ops.backends import FakeBackend
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.models import Operation, fresh_operation
from tests.support.operations import ACTOR, REQUEST, at_once, deliver, receiving, reserved, stored
from tests.support.rows import copy_operation


@pytest.fixture(autouse=True)
def page(transactional_db, use_context):
    use_context(backend=FakeBackend({REQUEST["url"]: "<h1>Tea</h1>"}))


def finished(age=0, **arguments):
    deliver(operation := reserved(**arguments))
    row = Operation.objects.filter(pk=operation.pk)
    row.update(finished_at=timezone.now() - timedelta(seconds=age))
    assert row.get().outcome == "ok"
    return row.get()


@pytest.mark.parametrize("max_age", [600, 600.5, timedelta(minutes=10)])
def test_the_newest_young_result_is_used_whatever_its_run(max_age):
    _, newest, _ = finished(300), finished(100), finished(200)
    assert reserved(run_id="another", max_age=max_age) == newest


def test_every_call_uses_it_and_nothing_is_stored_or_announced():
    first, announced = finished(), []
    arguments = REQUEST | {"run_id": "another", "max_age": 600}
    with receiving(lambda operation, **_: announced.append(operation)):
        assert run(**arguments) == async_to_sync(arun)(**arguments) == first.result
        assert async_to_sync(aenqueue)(**arguments).wait(0) == first.result
    assert (Operation.objects.count(), announced) == (1, [])


@pytest.mark.parametrize(
    "change",
    [
        {"max_age": 99},
        {"max_age": 0},
        {"max_age": None},
        {"actor_id": "user:2"},
        {"url": "https://shop.test/other"},
        {"content": "main"},
    ],
)
def test_an_older_result_or_another_actors_or_requests_is_not_used(change):
    finished(100)
    assert reserved(**{"max_age": 600} | change).result is None


def test_only_an_ok_result_is_used():
    good = finished(100)
    cancel(reserved().pk, actor_id=ACTOR)
    reserved()
    assert reserved(max_age=600) == good


def test_models_that_share_a_digest_do_not_share_results():
    aware, naive = (
        {"kind": "extract", "schema": create_model("Event", at=(kind | None, None))}
        for kind in (AwareDatetime, NaiveDatetime)
    )
    first = reserved(**aware)
    Operation.objects.update(outcome="ok", finished_at=timezone.now())
    assert reserved(**aware, max_age=600) == first
    other = reserved(**naive, max_age=600)
    assert other != first
    assert other.request_digest == first.request_digest


def test_a_key_that_names_an_operation_comes_first():
    keyed = reserved(idempotency_key="k")
    finished()
    assert reserved(idempotency_key="k", max_age=600) == keyed
    with pytest.raises(NotAuthorized, match="another run"):
        reserved(idempotency_key="k", run_id="another", max_age=600)


def test_a_new_key_is_taken_only_by_a_new_operation():
    first = finished(100)
    assert reserved(idempotency_key="k", max_age=600) == first
    assert stored(first).idempotency_key is None
    assert reserved(idempotency_key="k", max_age=10).idempotency_key == "k"


def test_callers_in_transactions_of_their_own_do_not_fail_each_other():
    def enqueue_some(index):
        for _ in range(10):
            with transaction.atomic():
                reserved(max_age=600)

    at_once(4, enqueue_some)
    assert Operation.objects.count() == 40


@pytest.mark.parametrize(
    "max_age", [-1, True, "60", float("nan"), float("inf"), 10**400, timedelta(days=3651)]
)
def test_a_wrong_age_is_refused(max_age):
    with pytest.raises(InvalidInput, match="max_age must be"):
        reserved(max_age=max_age)


def test_the_lookup_uses_its_index():
    wanted = finished()
    copy_operation(finished(content="main"), 5_000)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        with CaptureQueriesContext(connection) as queries:
            assert fresh_operation(wanted.request, actor_id=ACTOR, max_age=600) == wanted
        [query] = queries
        cursor.execute(f"{connection.ops.explain_query_prefix()} {query['sql']}")
        assert "browser_ops_fresh" in str(cursor.fetchall())
