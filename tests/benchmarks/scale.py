"""What must not grow: memory with time, ``enqueue`` with rows, and an idle worker's CPU."""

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


parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.scale", description=__doc__)
parser.add_argument("measure", choices=["memory", "idle", "enqueue"])
parser.add_argument("--postgresql", action="store_true", help="And django-rq, instead of SQLite.")
options = parser.parse_args()
with deployment(postgresql=options.postgresql):
    match options.measure:
        case "memory":
            memory(2_000)
        case "idle":
            idle(20)
        case "enqueue":
            enqueue_cost(1_000_000)
