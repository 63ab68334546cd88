import threading
import time
from types import SimpleNamespace

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from django_browser_ops import Budget
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.models import Operation
from django_browser_ops.models.backlog import next_of, waiting_actors
from django_browser_ops.runner.contexts import default_backend
from django_browser_ops.runner.reaper import reap
from django_browser_ops.worker.database import DatabaseSource
from django_browser_ops.worker.process import Worker
from tests.support.operations import ACTOR, at_once, deliver, leased, reserved
from tests.support.rows import copy_operation


@pytest.fixture(params=["database", "queue"])
def either_dispatch(request, transactional_db, monkeypatch):
    monkeypatch.setattr(default_backend(), "warm", lambda spares: SimpleNamespace(sandboxed=True))
    if request.param == "queue":
        request.getfixturevalue("queue")


def test_actors_take_turns(db):
    for actor in "cab":
        reserved(actor_id=actor)
    assert list(waiting_actors()) == ["a", "b", "c"]
    assert list(waiting_actors(after="b")) == ["c", "a", "b"]


def test_an_actors_oldest_operation_with_a_slot_is_next(db):
    narrow, wide = (reserved(budget=Budget(max_concurrent=slots)) for slots in (1, 2))
    assert next_of(ACTOR).id == narrow.pk
    leased()
    assert next_of(ACTOR).id == wide.pk
    leased()
    assert next_of(ACTOR) is None


def test_a_full_backlog_refuses_new_work_of_that_actor_only(db, configure):
    configure(MAX_BACKLOG=2)
    first, _ = reserved(idempotency_key="k"), reserved()
    with pytest.raises(BudgetExhausted, match="MAX_BACKLOG"):
        reserved()
    assert reserved(idempotency_key="k") == first
    reserved(actor_id="another")
    assert Operation.objects.count() == 3


def test_a_backlog_of_ten_thousand_delays_another_actor_by_one_operation(either_dispatch, fake):
    copy_operation(reserved(actor_id="bulk"), 9_999)
    worker = Worker(concurrency=1)

    def meanwhile():
        visits = fake.calls.count("navigate")
        if visits == 3:
            reserved(actor_id="another")
        elif visits == 6:
            worker.stop()

    fake.before["navigate"] = meanwhile
    worker.run()
    started = Operation.objects.exclude(started_at=None).order_by("started_at")
    assert list(started.values_list("actor_id", flat=True)).index("another") in (3, 4)


def test_max_concurrent_holds_and_a_freed_slot_starts_the_next(either_dispatch, fake, configure):
    configure(LEASE_SECONDS=600)
    pairs, lock, inside, most = threading.Barrier(2), threading.Lock(), 0, 0

    def visit():
        nonlocal inside, most
        with lock:
            inside += 1
            most = max(most, inside)
        pairs.wait(30)
        time.sleep(0.05)
        with lock:
            inside -= 1

    fake.before["navigate"] = visit
    for _ in range(8):
        reserved(budget=Budget(max_concurrent=2))
    call_command("runbrowserworker", "--burst", "--concurrency=5", verbosity=0)
    assert most == 2
    assert list(Operation.objects.values_list("outcome", flat=True)) == ["ok"] * 8


def test_racing_workers_cannot_exceed_the_slots(transactional_db):
    leases = at_once(12, lambda _: leased(budget=Budget(max_concurrent=3)))
    assert leases.count("deferred") == 9


def test_work_over_the_limit_sends_no_message(transactional_db, queue):
    leased(budget=Budget(max_concurrent=1))
    queue.empty()
    assert deliver(reserved(budget=Budget(max_concurrent=1))) == "deferred"
    assert queue.is_empty()


@pytest.mark.parametrize("backlog", [1, 2_000])
def test_no_query_of_a_worker_passes_over_finished_rows(db, fake, backlog):
    deliver(done := reserved())
    done.refresh_from_db()
    copy_operation(done, 20_000)
    copy_operation(reserved(actor_id="bulk"), backlog)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")
        with CaptureQueriesContext(connection) as queries:
            reserved()
            DatabaseSource(threading.Event())._take()
            reap()
        table = Operation._meta.db_table
        reads = [each["sql"] for each in queries if f'FROM "{table}"' in each["sql"]]
        assert len(reads) >= 8
        for sql in reads:
            cursor.execute(f"{connection.ops.explain_query_prefix()} {sql}")
            plan = str(cursor.fetchall())
            assert "Seq Scan" not in plan, sql
            assert f"SCAN {table}" not in plan, sql
            assert "browser_ops_one_per_key" not in plan, sql
