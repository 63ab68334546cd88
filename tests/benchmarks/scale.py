"""What must not grow: memory with time, queries with rows or backlog, and an idle worker's CPU."""

import argparse
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from tests.benchmarks.deployment import deployment, running_worker
from tests.benchmarks.processes import cpu_seconds, memory_samples
from tests.benchmarks.speed.workloads import SELECTOR, Workloads
from tests.support.site import Site

REQUEST = {"actor_id": "a", "run_id": "r", "kind": "inspect"}
WINDOW = 100
BACKLOG = 100_000
CALLS = 300


def memory(operations):
    """The median while the last hundred of the first 200 run, and the last hundred of all."""
    from django_browser_ops import enqueue

    def read(page):
        result = enqueue(**REQUEST, url=page[0], wait_for=SELECTOR).wait()
        assert all(phrase in result.data["markdown"] for phrase in page[1])

    with Site() as site, running_worker(4) as worker, ThreadPoolExecutor(4) as pool:
        workloads, done = Workloads(site), 0
        for mark in sorted({200, operations // 2, operations}):
            list(pool.map(read, workloads.pages("links", mark - done - WINDOW)))
            with memory_samples(worker.pid, every=0.5) as samples:
                list(pool.map(read, workloads.pages("links", WINDOW)))
            print(
                f"Memory after {(done := mark):,}: {statistics.median(samples):.0f} MB", flush=True
            )


def idle(seconds):
    with running_worker(4) as worker:
        time.sleep(5)  # For its tabs to be prepared and its polling to slow down.
        before = cpu_seconds(worker.pid)
        time.sleep(seconds)
        share = (cpu_seconds(worker.pid) - before) / seconds
    print(f"Idle worker with its browser: {share:.2%} of a core")


def enqueue_cost(rows):
    from django.db import connection

    from django_browser_ops import cancel, enqueue
    from django_browser_ops.models import Operation
    from tests.support.rows import copy_operation

    def median_milliseconds():
        times = []
        for _ in range(300):
            started = time.perf_counter()
            operation = enqueue(**REQUEST, url="https://example.com/")
            times.append(1000 * (time.perf_counter() - started))
            cancel(operation.pk, actor_id="a")
        return statistics.median(times)

    empty = median_milliseconds()
    copy_operation(Operation.objects.first(), rows)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
        connection.cursor().execute("CHECKPOINT")
    full = median_milliseconds()
    print(
        f"enqueue: {empty:.2f} ms when empty, {full:.2f} ms with {rows:,} rows ({full / empty:.2f})"
    )


def backlog_cost(rows, rounds=5):
    """One actor's queries with a long backlog and with none, taking turns."""
    from django.db import connection

    from django_browser_ops import cancel, enqueue
    from django_browser_ops.conf import conf
    from django_browser_ops.models import Event, Operation
    from django_browser_ops.models.backlog import next_of, waiting_actors
    from django_browser_ops.runner.dispatch import get_queue
    from tests.support.rows import copy_operation

    def add():
        return enqueue(**REQUEST, url="https://example.com/")

    def choose():
        return next_of(next(waiting_actors()))

    def mean_milliseconds(call, then):
        """The mean, so that a call which is only now and then slow counts too."""
        seconds = 0
        for _ in range(CALLS):
            started = time.perf_counter()
            answer = call()
            seconds += time.perf_counter() - started
            then(answer)
        return 1000 * seconds / CALLS

    def withdraw(operation):
        assert cancel(operation.pk, actor_id="a").state == "cancelled"
        if conf.queue:
            get_queue().empty()

    def measure(waiting):
        first = add()
        if waiting:
            copy_operation(add(), waiting)
        if connection.vendor == "postgresql":
            connection.cursor().execute("VACUUM ANALYZE")
            connection.cursor().execute("CHECKPOINT")
        answers = []
        free = mean_milliseconds(choose, answers.append)
        assert {answer.id for answer in answers} == {first.pk}
        running = [add().pk for _ in range(first.max_concurrent)]
        Operation.objects.filter(pk__in=running).update(state="active")
        answers = []
        full = mean_milliseconds(choose, answers.append)
        assert not any(answers)
        Operation.objects.filter(pk__in=running).delete()
        adding = mean_milliseconds(add, withdraw)
        connection.cursor().execute(f"DELETE FROM {Event._meta.db_table}")
        connection.cursor().execute(f"DELETE FROM {Operation._meta.db_table}")
        return adding, free, full

    turns = [(measure(0), measure(rows)) for _ in range(rounds)]
    print(f"| Milliseconds | None waiting | {rows:,} waiting | Ratio | Target |")
    print("| --- " * 5 + "|")
    for index, label in enumerate(["`enqueue`", "Choosing the next", "Finding no free slot"]):
        none, many = (statistics.median(turn[side][index] for turn in turns) for side in (0, 1))
        print(f"| {label} | {none:.2f} | {many:.2f} | {many / none:.2f} | 1.5 |")


parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.scale", description=__doc__)
parser.add_argument("measure", choices=["memory", "idle", "enqueue", "backlog"])
parser.add_argument("--postgresql", action="store_true", help="And django-rq, instead of SQLite.")
options = parser.parse_args()
with deployment(postgresql=options.postgresql, MAX_BACKLOG=2 * BACKLOG):
    match options.measure:
        case "memory":
            memory(2_000)
        case "idle":
            idle(20)
        case "enqueue":
            enqueue_cost(1_000_000)
        case "backlog":
            backlog_cost(BACKLOG)
