"""How much longer ``enqueue`` and choosing the next operation take with a long backlog."""

import argparse
import statistics
import subprocess
import sys
import time

from tests.benchmarks.deployment import deployment

MODULE = "tests.benchmarks.backlog"
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL with django-rq"}
MEASURES = ["`enqueue`", "Choosing the next", "Finding no free slot"]
WAITING = 100_000
CALLS = 300


def add():
    from django_browser_ops import enqueue

    return enqueue(actor_id="a", run_id="r", kind="inspect", url="https://example.com/")


def mean_milliseconds(call, check):
    """The mean, so that a call which is slow only now and then counts too."""
    seconds = 0
    for _ in range(CALLS):
        started = time.perf_counter()
        answer = call()
        seconds += time.perf_counter() - started
        check(answer)
    return 1000 * seconds / CALLS


def time_enqueue():
    from django_browser_ops import cancel
    from django_browser_ops.conf import conf
    from django_browser_ops.runner.dispatch import get_queue

    def withdraw(operation):
        assert cancel(operation.pk, actor_id="a").state == "cancelled"
        if conf.queue:  # So that each call has a message to send.
            get_queue().empty()

    return mean_milliseconds(add, withdraw)


def time_choosing(expected_id):
    from django_browser_ops.models.backlog import next_of, waiting_actors

    def check(waiting):
        assert (waiting and waiting.id) == expected_id

    return mean_milliseconds(lambda: next_of(next(waiting_actors("browser"))), check)


def measure(waiting):
    """Return the time of each measure, with so many operations waiting behind the first."""
    from django.db import connection

    from django_browser_ops.models import Event, Operation
    from tests.support.rows import copy_operation

    with connection.cursor() as cursor:
        for model in (Event, Operation):
            cursor.execute(f"DELETE FROM {model._meta.db_table}")
        first = add()
        if waiting:
            copy_operation(add(), waiting)
        if connection.vendor == "postgresql":
            cursor.execute("VACUUM ANALYZE")
            cursor.execute("CHECKPOINT")
    choosing, adding = time_choosing(first.pk), time_enqueue()
    running = [add().pk for _ in range(first.max_concurrent)]
    Operation.objects.filter(pk__in=running).update(state="active")
    return adding, choosing, time_choosing(None)


def compare(database, rounds):
    with deployment(postgresql=database != "sqlite", MAX_BACKLOG=2 * WAITING):
        turns = [zip(measure(0), measure(WAITING), strict=True) for _ in range(rounds)]
    for label, *pairs in zip(MEASURES, *turns, strict=True):
        none, many = map(statistics.median, zip(*pairs, strict=True))
        ratio = statistics.median(long / short for short, long in pairs)
        figures = f"{none:.2f} | {many:.2f} | {ratio:.2f}"
        print(f"| {label} | {DATABASES[database]} | {figures} |", flush=True)


def main(arguments=None):
    parser = argparse.ArgumentParser(prog=f"python -m {MODULE}", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    parser.add_argument("--alone", choices=DATABASES, help="Print just this database's rows.")
    options = parser.parse_args(arguments)
    if options.alone:
        compare(options.alone, options.rounds)
        return
    print(f"| Measure | On | None waiting, ms | {WAITING:,} waiting, ms | Times as long |")
    print("| --- " * 5 + "|", flush=True)
    for database in DATABASES:  # Django is set up once in a process.
        flags = [f"--alone={database}", f"--rounds={options.rounds}"]
        subprocess.run([sys.executable, "-m", MODULE, *flags], check=True)


if __name__ == "__main__":
    main()
