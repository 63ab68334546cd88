"""The memory of a worker that only fetches: against one with a browser, and over many pages."""

import argparse
import statistics

from tests.benchmarks.deployment import deployment, running_worker
from tests.benchmarks.processes import megabytes, memory_samples
from tests.benchmarks.speed.workloads import Workloads
from tests.support.site import Site

CONCURRENCY = 4
BATCH = 100


def megabytes_while_reading(worker, workloads, render):
    """Read a batch of articles, and return the worker's median memory meanwhile."""
    from django_browser_ops import Budget, enqueue

    request = {"actor_id": "a", "run_id": "r", "kind": "inspect", "render": render}
    pages = workloads.pages("article", BATCH)
    with memory_samples(worker.pid) as samples:
        budget = Budget(max_concurrent=CONCURRENCY)
        operations = [enqueue(**request, url=url, budget=budget) for url, _ in pages]
        for operation, (_, phrases) in zip(operations, pages, strict=True):
            result = operation.wait(300)
            assert result.status == "ok", result.error
            assert all(phrase in result.data["markdown"] for phrase in phrases)
    return statistics.median([*samples, megabytes(worker.pid)])


def measure(workloads, render, pages):
    """Return a new worker's memory during each batch."""
    with running_worker(CONCURRENCY) as worker:
        return [megabytes_while_reading(worker, workloads, render) for _ in range(pages // BATCH)]


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=10_000, help="to fetch (default: %(default)s)")
    options = parser.parse_args(arguments)
    if options.pages < 2 * BATCH:
        parser.error(f"--pages must be at least {2 * BATCH}")
    with deployment(), Site() as site:
        workloads = Workloads(site)
        # The first batch fills caches, so the second is the one to compare.
        _, with_browser = measure(workloads, "browser", 2 * BATCH)
        fetching = measure(workloads, "never", options.pages)
    print("| Worker | Pages | MB | Against the browser's | Against its start |")
    print("| --- " * 5 + "|")
    print(f"| With a browser | {2 * BATCH} | {with_browser:.0f} | 1.00 | |")
    for batches in sorted({2, max(2, len(fetching) // 2), len(fetching)}):
        used = fetching[batches - 1]
        ratios = f"{used / with_browser:.2f} | {used / fetching[1]:.2f}"
        print(f"| Only fetching | {batches * BATCH:,} | {used:.0f} | {ratios} |")


if __name__ == "__main__":
    main()
