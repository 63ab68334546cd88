"""The CPU time of an idle worker beside many watches, none of which is due."""

import argparse
import time
from datetime import timedelta

from tests.benchmarks.deployment import deployment, running_worker
from tests.benchmarks.processes import cpu_seconds

SECONDS = 20


def idle_share():
    with running_worker(4) as worker:
        time.sleep(5)  # For its polling to slow down.
        before = cpu_seconds(worker.pid)
        time.sleep(SECONDS)
        return (cpu_seconds(worker.pid) - before) / SECONDS


def add_watches(count):
    from django.db import transaction
    from django.utils import timezone

    from django_browser_ops import watch
    from django_browser_ops.models import Watch

    day = timedelta(days=1)
    with transaction.atomic():
        for number in range(count):
            watch(actor_id="a", run_id="r", url=f"http://127.0.0.1/{number}", every=day)
        assert Watch.objects.update(due_at=timezone.now() + day) == count


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--watches", type=int, default=10_000, help="default: %(default)s")
    parser.add_argument("--postgresql", action="store_true", help="with django-rq")
    options = parser.parse_args()
    with deployment(postgresql=options.postgresql):
        print("| Watches | Share of a core |\n| --- | --- |")
        print(f"| 0 | {idle_share():.2%} |", flush=True)
        add_watches(options.watches)
        print(f"| {options.watches:,} | {idle_share():.2%} |")


if __name__ == "__main__":
    main()
