import asyncio
import threading
import uuid

import pytest
from asgiref.sync import async_to_sync
from django.db import transaction

from django_browser_ops import Budget, acancel, aenqueue, arun, cancel, enqueue, rerun, run
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.models import Operation
from tests.support.operations import (
    ACTOR,
    REQUEST,
    at_once,
    deliver,
    history,
    leased,
    reserved,
    stored,
)
from tests.support.waiting import until


def both(*functions):
    return pytest.mark.parametrize("call", functions, ids=["sync", "async"])


enqueueing = both(enqueue, async_to_sync(aenqueue))
running = both(run, async_to_sync(arun))
cancelling = both(cancel, async_to_sync(acancel))
waiting = both(Operation.wait, async_to_sync(Operation.await_result))


@pytest.fixture(params=["db", "transactional_db"], ids=["in a test's transaction", "committing"])
def any_database(request):
    return request.getfixturevalue(request.param)


@enqueueing
def test_enqueue_reserves_and_opens_no_browser(db, fake, call):
    operation = stored(call(**REQUEST))
    assert {name: getattr(operation, name) for name in REQUEST} == REQUEST
    assert (operation.state, operation.fence, operation.result) == ("reserved", 0, None)
    assert fake.calls == []


@pytest.mark.parametrize("call", [enqueue, run])
@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("kind", "act"),
        ("url", "shop.test"),
        ("budget", {"max_seconds": 1}),
        ("schema", {"type": "object"}),
        ("max_bytes", 0),
        ("content", "all"),
        ("actor_id", 7),
        ("actor_id", "a" * 256),
        ("run_id", " "),
        ("idempotency_key", ""),
        ("idempotency_key", "a\x00"),
    ],
    ids=lambda value: f"{value!r:.20}",
)
def test_a_callers_mistake_raises_and_names_the_field(db, call, field, value):
    with pytest.raises(InvalidInput, match=field):
        call(**REQUEST | {field: value})
    assert not Operation.objects.exists()


@running
def test_run_needs_no_worker_and_stores_its_result(any_database, fake, call):
    result = call(**REQUEST)
    operation = Operation.objects.get()
    assert (result.status, result.data["title"]) == ("ok", "Fake page")
    assert (operation.state, operation.fence, operation.result) == ("closed", 1, result)


@running
def test_run_refuses_an_open_transaction_and_names_the_way_out(any_database, fake, call):
    with transaction.atomic():
        with pytest.raises(InvalidInput, match="non_atomic_requests"):
            call(**REQUEST)
        assert not Operation.objects.exists()


def test_run_refuses_a_transaction_opened_by_turning_autocommit_off(transactional_db, fake):
    transaction.set_autocommit(False)
    try:
        with pytest.raises(InvalidInput, match="open transaction"):
            run(**REQUEST)
    finally:
        transaction.set_autocommit(True)


def test_run_performs_the_operation_that_has_its_key(db, fake):
    operation = reserved(idempotency_key="k")
    assert run(**REQUEST, idempotency_key="k").operation_id == operation.pk


def test_simultaneous_runs_of_one_key_share_one_session(transactional_db, fake):
    results = at_once(4, lambda _: run(**REQUEST, idempotency_key="k"))
    assert results == [Operation.objects.get().result] * 4
    assert fake.calls.count("start") == 1


def test_runs_wait_their_turn_for_a_slot(transactional_db, fake):
    results = at_once(3, lambda _: run(**REQUEST, budget=Budget(max_concurrent=1)))
    assert [result.status for result in results] == ["ok"] * 3
    sessions = [call for call in fake.calls if call in ("start", "end_session")]
    assert sessions == ["start", "end_session"] * 3


@pytest.mark.parametrize(("key", "state"), [(None, "cancelled"), ("k", "reserved")])
def test_run_waits_a_bounded_time_for_a_slot(transactional_db, fake, configure, key, state):
    holder = leased().operation
    configure(LEASE_SECONDS=0.05)
    with pytest.raises(TimeoutError, match="no free slot"):
        run(**REQUEST, budget=Budget(max_concurrent=1, max_seconds=0.05), idempotency_key=key)
    assert Operation.objects.exclude(pk=holder.pk).get().state == state


def test_run_waits_a_bounded_time_for_an_attached_operation(transactional_db, fake, configure):
    holder = leased(idempotency_key="k").operation
    configure(LEASE_SECONDS=0.05, BUDGET={"max_seconds": 0.05})
    with pytest.raises(TimeoutError, match="another worker has it"):
        run(**REQUEST, idempotency_key="k")
    assert stored(holder).state == "starting"


def test_aruns_proceed_side_by_side(transactional_db, fake):
    fake.before["navigate"] = threading.Barrier(3, timeout=30).wait

    async def three():
        return await asyncio.gather(*(arun(**REQUEST) for _ in range(3)))

    assert [result.status for result in async_to_sync(three)()] == ["ok"] * 3


@waiting
def test_wait_returns_the_result_and_refreshes_the_operation(any_database, fake, call):
    deliver(operation := reserved())
    assert call(operation, timeout=0) == stored(operation).result
    assert operation.state == "closed"


@waiting
def test_wait_sees_a_result_that_comes_later(transactional_db, fake, call):
    operation = reserved()
    sides = [lambda: call(operation, timeout=None).status, lambda: deliver(operation)]
    assert at_once(2, lambda index: sides[index]()) == ["ok", "closed"]


@waiting
def test_wait_times_out_with_a_hint_and_cancels_nothing(db, call):
    operation = reserved()
    with pytest.raises(TimeoutError, match=r"still reserved.*runbrowserworker"):
        call(operation, timeout=0.02)
    assert stored(operation).state == "reserved"


@waiting
@pytest.mark.parametrize("timeout", ["30", float("nan")])
def test_wait_refuses_what_is_no_timeout(db, call, timeout):
    with pytest.raises(InvalidInput, match="timeout"):
        call(reserved(), timeout=timeout)


@waiting
def test_wait_refuses_an_open_transaction(any_database, call):
    with transaction.atomic(), pytest.raises(InvalidInput, match="non_atomic_requests"):
        call(reserved(), timeout=1)


@cancelling
def test_a_waiting_operation_is_cancelled_once(any_database, call):
    operation = call(str(reserved().pk), actor_id=ACTOR)
    assert (operation.state, operation.result.error.code) == ("cancelled", "CANCELLED")
    assert call(operation.pk, actor_id=ACTOR).result == operation.result
    assert history(operation) == [("reserved", 0), ("cancelled", 0)]


@cancelling
def test_cancel_leaves_a_result_as_it_is(db, fake, call):
    result = run(**REQUEST)
    operation = call(result.operation_id, actor_id=ACTOR)
    assert (operation.state, operation.result) == ("closed", result)


@pytest.mark.browser
def test_cancel_stops_a_real_browser_on_a_page_that_never_answers(transactional_db, loopback, site):
    operation = reserved(url=site.hang("/"), budget=Budget(max_seconds=3_600))

    def cancel_once_it_loads():
        until(lambda: site.hits("/"), timeout=60)
        return cancel(operation.pk, actor_id=ACTOR).fence

    sides = [lambda: deliver(operation), cancel_once_it_loads]
    assert at_once(2, lambda index: sides[index]()) == ["cancelled", 2]
    assert stored(operation).state == "cancelled"


@pytest.mark.parametrize("call", [cancel, rerun])
def test_another_actors_operation_looks_like_a_missing_one(db, call):
    operation = reserved()
    for operation_id in (operation.pk, uuid.uuid4()):
        with pytest.raises(NotAuthorized, match=f"This actor has no operation {operation_id}"):
            call(operation_id, actor_id="user:2")
    with pytest.raises(InvalidInput, match="operation_id"):
        call("nonsense", actor_id=ACTOR)
    assert Operation.objects.get().state == "reserved"


def test_rerun_is_a_new_linked_operation_with_the_same_request(db, fake):
    deliver(first := reserved(idempotency_key="k", budget=Budget(max_steps=5), wait_for="h1"))
    second = rerun(first.pk, actor_id=ACTOR)
    assert (second.rerun_of, second.idempotency_key) == (first, None)
    assert (second.run_id, second.request_digest) == (first.run_id, first.request_digest)
    assert deliver(second) == "closed"
