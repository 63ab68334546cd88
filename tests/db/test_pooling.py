"""With Django's connection pool, a thread that waits holds no connection."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from asgiref.sync import async_to_sync
from django.core.management import call_command
from django.db import connection, connections
from django.db.backends.signals import connection_created

from django_browser_ops import Budget, Context, arun, run
from django_browser_ops.lifecycle import heartbeat
from django_browser_ops.models import Operation
from tests.support import contexts
from tests.support.operations import REQUEST, at_once, deliver, receiving, reserved
from tests.support.waiting import until

COUNT = 6
WIDE = Budget(max_concurrent=COUNT)

pytestmark = [pytest.mark.postgresql, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def pool(transactional_db, monkeypatch):
    """One connection, so that any thread that keeps it stops all the others."""
    # An earlier test's heartbeat would give this pool a connection that did not come from it.
    until(lambda: all(thread.name != "heartbeat" for thread in threading.enumerate()))
    connection.close()
    options = {"min_size": 1, "max_size": 1, "timeout": 10}
    monkeypatch.setitem(connection.settings_dict["OPTIONS"], "pool", options)
    yield
    connection.close()
    connection.close_pool()


def querying_factory(**ids):
    Operation.objects.exists()
    return Context(**ids, **contexts.arguments)


@pytest.fixture
def together(pool, fake, configure, monkeypatch):
    """No page opens until ``COUNT`` operations are running, and each has had a heartbeat."""
    barrier, checked, held = threading.Barrier(COUNT), set(), heartbeat._held

    def watched(leases):
        checked.update(leases)
        return held(leases)

    def meet():
        barrier.wait(30)
        until(lambda: len(checked) == COUNT)

    configure(CONTEXT_FACTORY=f"{__name__}.querying_factory")
    monkeypatch.setattr(heartbeat, "_held", watched)
    monkeypatch.setattr(heartbeat, "FENCE_CHECK_SECONDS", 0.05)
    fake.before["navigate"] = meet


def outcomes():
    return list(Operation.objects.values_list("outcome", flat=True))


@pytest.mark.parametrize("source", ["database", "queue"])
def test_a_worker_runs_more_operations_at_once_than_the_pool_has_connections(
    together, request, source
):
    if source == "queue":
        request.getfixturevalue("queue")
    for _ in range(COUNT):
        reserved(budget=WIDE)
    barrier, received = threading.Barrier(2), []

    def slow_receiver(operation, **kwargs):
        barrier.wait(30)
        received.append(Operation.objects.get(pk=operation.pk).outcome)

    with receiving(slow_receiver):
        call_command("runbrowserworker", "--burst", f"--concurrency={COUNT + 2}", verbosity=0)
    assert outcomes() == received == ["ok"] * COUNT


def test_so_does_run(together):
    results = at_once(COUNT, lambda _: run(**REQUEST, budget=WIDE))
    assert [result.status for result in results] == ["ok"] * COUNT


def test_so_does_arun_after_its_caller_has_queried(together):
    async def main():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(COUNT))
        await Operation.objects.aexists()
        await asyncio.gather(*(arun(**REQUEST, budget=WIDE) for _ in range(COUNT)))

    async_to_sync(main)()
    assert outcomes() == ["ok"] * COUNT


def test_so_does_a_list_of_urls_with_a_repeated_line(together, tmp_path, capsys):
    urls = [f"https://shop{number}.test/" for number in [0, *range(COUNT)]]
    (file := tmp_path / "urls.txt").write_text("\n".join(urls))
    call_command("browse", "--urls", file, "--concurrency", COUNT + 1)
    assert f"Done: {len(urls)} ok." in capsys.readouterr().err


def test_so_does_a_crawl_in_the_callers_process(together, crawled):
    urls = [f"https://shop{number}.test/" for number in range(COUNT)]
    job = crawled(urls=urls, robots=False, budget=WIDE, concurrency=COUNT + 1)
    assert job.counts["ok"] == COUNT


@pytest.mark.parametrize("wait", [Operation.wait, async_to_sync(Operation.await_result)])
def test_waiting_for_a_result_leaves_the_connection_to_the_worker(pool, fake, wait):
    operation = reserved()
    with ThreadPoolExecutor(1) as worker:
        worker.submit(deliver, operation)
        assert wait(operation, 30).status == "ok"
        worker.submit(connections.close_all)


def test_a_caller_keeps_the_connection_that_has_its_cursor(pool, fake):
    for _ in range(3):
        deliver(reserved())
    for operation in Operation.objects.iterator(chunk_size=1):
        assert operation.wait().status == "ok"
        assert connection.connection is not None


def test_a_caller_keeps_the_connection_that_has_its_advisory_lock(pool, fake):
    deliver(operation := reserved())
    connection.cursor().execute("SELECT pg_advisory_lock(1)")
    operation.wait()
    assert connection.connection is not None
    connection.cursor().execute("SELECT pg_advisory_unlock(1)")
    operation.wait()
    assert connection.connection is None


def test_without_a_pool_the_connection_is_kept(fake):
    def record(connection, **kwargs):
        if threading.current_thread() is threading.main_thread():
            opened.append(connection)

    opened = []
    connection.ensure_connection()
    connection_created.connect(record)
    assert run(**REQUEST).status == "ok"
    deliver(operation := reserved())
    assert (operation.wait().status, opened) == ("ok", [])
