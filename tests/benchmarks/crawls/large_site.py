"""A large generated site against one a tenth of its size, and other work in the middle of each."""

import argparse
import statistics
import time
from collections import deque

from tests.benchmarks.deployment import deployment, running_worker
from tests.benchmarks.processes import megabytes
from tests.support.site import Reply, Site

PROCESSES, CONCURRENCY = 2, 4
CHILDREN = 10
PROBES = 9


class Tree:
    """Pages that each link to the start, their parent and their children."""

    def __init__(self, site, size):
        self.size = size
        self.served = 0
        self.url = site.serve("/page", self._page) + "?n=0"

    def _page(self, request):
        self.served += 1
        number = int(request.visit.query.removeprefix("n="))
        children = range(number * CHILDREN + 1, min((number + 1) * CHILDREN + 1, self.size))
        targets = (0, max(0, number - 1) // CHILDREN, *children)
        links = "".join(f'<li><a href="?n={each}">Page {each}</a>' for each in targets)
        return Reply(f"<title>Tree</title><p>This is page {number}.</p><ul>{links}</ul>")


def pages_ahead(site, tree, request):
    """Return how many of the crawl's pages are requested before an operation that is new now."""
    from django_browser_ops import enqueue

    seen = []
    url = site.serve("/other", lambda _: seen.append(tree.served) or Reply("<p>Other work.</p>"))
    operation = enqueue(**request, kind="inspect", url=url, render="never")
    before = tree.served
    assert operation.wait(60).status == "ok"
    return max(0, seen[0] - before)


def measure(site, size):
    """Return the ms a page, and at each probe the worker's MB and the pages that went first."""
    from django_browser_ops import Budget, crawl

    tree, used, ahead = Tree(site, size), [], []
    budget = Budget(max_concurrent=PROCESSES * CONCURRENCY)
    request = {"actor_id": "a", "run_id": "r", "budget": budget}
    with running_worker(CONCURRENCY, PROCESSES) as worker:
        started = time.perf_counter()
        job = crawl(**request, url=tree.url, render="auto", delay=0, max_pages=size)
        for probe in range(1, PROBES + 1):
            while tree.served < size * probe / (PROBES + 1):
                time.sleep(0.2)
            ahead.append(pages_ahead(site, tree, request))
            used.append(megabytes(worker.pid))
        job = job.wait()
        seconds = time.perf_counter() - started
    right = sum(
        f"This is page {url.rpartition('=')[2]}." in result.data["markdown"]
        for url, result in job.results_by_url()
    )
    assert right == tree.served == size, (right, tree.served, job.counts)
    return 1000 * seconds / size, used, ahead


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=100_000, help="default: %(default)s")
    parser.add_argument("--postgresql", action="store_true", help="with django-rq")
    options = parser.parse_args()
    print("| Pages | ms each | Worker MB at 10% and 90% | Pages before other work (most) |")
    print("| --- " * 4 + "|")
    times = []
    with deployment(postgresql=options.postgresql), Site() as site:
        site.visits = deque(maxlen=0)
        for size in (options.pages // 10, options.pages):
            each, used, ahead = measure(site, size)
            times.append(each)
            waited = f"{statistics.median(ahead)} ({max(ahead)})"
            print(
                f"| {size:,} | {each:.1f} | {used[0]:.0f}, {used[-1]:.0f} | {waited} |", flush=True
            )
    print(f"\nA page takes {times[1] / times[0]:.2f} times as long.")


if __name__ == "__main__":
    main()
