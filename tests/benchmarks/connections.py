"""The most connections that one busy worker process has to a stock PostgreSQL."""

import argparse
import time

from django.db import connection

from tests.benchmarks.crawls.slow_hosts import POLICY, SlowHosts, markdown_by_url
from tests.benchmarks.deployment import deployment, running_worker
from tests.support.waiting import until

HOSTS, PAGES = 40, 160
CONCURRENCIES = (4, 64)
PATIENCE_SECONDS = 60


def others_connected():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM pg_stat_activity "
            "WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )
        return cursor.fetchone()[0]


def most_connections(hosts, concurrency):
    """Half of the pages are a crawl, and half are operations of their own."""
    from django_browser_ops import Budget, crawl, enqueue
    from django_browser_ops.models import Operation

    until(lambda: not others_connected())
    urls, run_id = list(hosts.texts), f"at {concurrency}"
    common = {"actor_id": "a", "run_id": run_id, "render": "never"}
    common["budget"] = Budget(max_concurrent=max(CONCURRENCIES))
    job = crawl(urls=urls[: PAGES // 2], **common)
    singles = [enqueue(kind="inspect", url=url, **common) for url in urls[PAGES // 2 :]]
    done = Operation.objects.filter(run_id=run_id, kind="inspect", state="closed", outcome="ok")
    with running_worker(concurrency):
        most, deadline = 0, time.monotonic() + PATIENCE_SECONDS
        while (count := done.count()) < PAGES:
            most = max(most, others_connected())
            if time.monotonic() > deadline:
                raise SystemExit(f"{count} of {PAGES} pages were read, with {most} connections.")
            time.sleep(0.01)
    answers = {each.url: each.wait().data["markdown"] for each in singles}
    hosts.check("Ours", answers | markdown_by_url(job))
    return most


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-queue", action="store_true", help="without django-rq")
    options = parser.parse_args()
    print("| Concurrency | Connections |")
    print("| --- " * 2 + "|")
    with (
        deployment(postgresql=True, queue=not options.no_queue, POLICY=POLICY),
        SlowHosts(hosts=HOSTS, pages=PAGES) as hosts,
    ):
        for each in CONCURRENCIES:
            print(f"| {each} | {most_connections(hosts, each)} |", flush=True)


if __name__ == "__main__":
    main()
