"""The lifecycle alone, with ``FakeBackend``, on PostgreSQL and Redis."""

import contextlib
import time

from django_browser_ops import Context
from django_browser_ops.backends import FakeBackend
from tests.benchmarks.deployment import deployment, running_worker

OPERATIONS = 600
ACTORS = 20


def build_context(*, actor_id, run_id):
    return Context(actor_id=actor_id, run_id=run_id, backend=FakeBackend())


def measure(workers):
    from django.db import connection, transaction

    from django_browser_ops import enqueue
    from django_browser_ops.models import Operation
    from tests.benchmarks.processes import cpu_seconds

    with connection.cursor() as cursor:
        cursor.execute("SELECT split_part(pg_read_file('postmaster.pid'), E'\\n', 1)::int")
        (server,) = cursor.fetchone()
    with contextlib.ExitStack() as stack:
        for _ in range(workers):
            stack.enter_context(running_worker(4))
        time.sleep(2)  # For their browsers to come to rest.
        before = cpu_seconds(server)
        with transaction.atomic():
            for number in range(OPERATIONS):
                actor_id = f"actor:{number % ACTORS}"
                enqueue(actor_id=actor_id, run_id="r", kind="inspect", url="https://example.com/")
            started = time.perf_counter()
        while Operation.objects.filter(
            state__in=["reserved", "starting", "active", "closing"]
        ).exists():
            time.sleep(0.1)
        rate = OPERATIONS / (time.perf_counter() - started)
        cost = 1000 * (cpu_seconds(server) - before) / OPERATIONS
    assert not Operation.objects.exclude(outcome="ok").exists()
    print(f"| {workers} | {rate:.0f} | {cost:.1f} |", flush=True)


if __name__ == "__main__":
    print("| Workers | Operations a second | PostgreSQL's CPU ms each |\n| --- | --- | --- |")
    with deployment(postgresql=True, CONTEXT_FACTORY=f"{__spec__.name}.build_context"):
        for count in (1, 2, 4):
            measure(count)
