"""The lifecycle alone, with ``FakeBackend``: operations a second, beside those of the release."""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from django_browser_ops import Context
from django_browser_ops.backends import FakeBackend
from tests.benchmarks.deployment import deployment, running_worker
from tests.benchmarks.processes import cpu_seconds

MODULE = "tests.benchmarks.lifecycle"
PROJECT = Path(__file__).parents[2]
RELEASE = "6a8ffb4"
DATABASES = {"sqlite": "SQLite", "postgresql": "PostgreSQL with django-rq"}
ACTORS = 20
THREADS = 4


def build_context(*, actor_id, run_id):
    return Context(actor_id=actor_id, run_id=run_id, backend=FakeBackend())


def work_off(operations):
    """Enqueue operations in one transaction, and return the seconds from its commit to the end."""
    from django.db import transaction

    from django_browser_ops import enqueue
    from django_browser_ops.models import Operation

    with transaction.atomic():
        for number in range(operations):
            actor_id = f"actor:{number % ACTORS}"
            enqueue(actor_id=actor_id, run_id="r", kind="inspect", url="https://example.com/")
        started = time.perf_counter()
    unfinished = Operation.objects.filter(state__in=["reserved", "starting", "active", "closing"])
    while unfinished.exists():
        time.sleep(0.05)
    seconds = time.perf_counter() - started
    for operation in Operation.objects.all():
        assert (operation.state, operation.result.data["title"]) == ("closed", "Fake page")
    return seconds


def measure(database, operations, workers):
    """Measure whichever copy of the package this process has imported."""

    def spent():
        """The CPU seconds of the workers and the servers."""
        return cpu_seconds(os.getpid()) - time.process_time()

    factory = f"{MODULE}.build_context"
    with contextlib.ExitStack() as stack:
        stack.enter_context(deployment(postgresql=database != "sqlite", CONTEXT_FACTORY=factory))
        for _ in range(workers):
            stack.enter_context(running_worker(THREADS))
        work_off(ACTORS)
        time.sleep(1)  # For any browser to come to rest.
        before = spent()
        seconds = work_off(operations)
        return {"rate": operations / seconds, "cpu": 1000 * (spent() - before) / operations}


def measure_in(folder, database, options):
    """Measure the package in a folder, in a process of its own."""
    flags = [f"--operations={options.operations}", f"--workers={options.workers}"]
    command = [sys.executable, "-m", MODULE, f"--alone={database}", *flags]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, [folder, PROJECT]))}
    return json.loads(subprocess.check_output(command, cwd=folder, env=environment))


@contextlib.contextmanager
def released_package():
    """Yield a temporary folder that holds the package as it was released."""
    command = ["git", "archive", RELEASE, "django_browser_ops"]
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(command, cwd=PROJECT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        yield folder


def compare(release, database, options):
    """Print a table's row. Each ratio is taken within one round, so that drift cancels."""
    rounds = [
        [measure_in(folder, database, options) for folder in (PROJECT, release)]
        for _ in range(options.rounds)
    ]

    def medians(name):
        return [statistics.median(each[side][name] for each in rounds) for side in (0, 1)]

    ratios = [now["rate"] / then["rate"] for now, then in rounds]
    rates = "{:.0f} | {:.0f}".format(*medians("rate"))
    ratio = f"{statistics.median(ratios):.1f} ({min(ratios):.1f}–{max(ratios):.1f})"
    cpu = "{:.1f} against {:.1f}".format(*medians("cpu"))
    print(f"| {DATABASES[database]} | {rates} | {ratio} | {cpu} |", flush=True)


def main(arguments=None):
    parser = argparse.ArgumentParser(prog=f"python -m {MODULE}", description=__doc__)
    parser.add_argument("--operations", type=int, default=600)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=1, help=f"Each has {THREADS} threads.")
    parser.add_argument("--alone", choices=DATABASES, help="Measure just this copy, as JSON.")
    options = parser.parse_args(arguments)
    if options.alone:
        print(json.dumps(measure(options.alone, options.operations, options.workers)))
        return
    print("| On | A second | The release | Times as fast (range) | CPU ms each |")
    print("| --- " * 5 + "|")
    with released_package() as release:
        for database in DATABASES:
            compare(release, database, options)


if __name__ == "__main__":
    main()
