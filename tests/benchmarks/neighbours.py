"""How much longer a small page takes beside three huge ones, in one worker, than alone."""

import argparse
import statistics
import time

from tests.benchmarks.deployment import deployment, running_worker
from tests.support.site import Site
from tests.support.waiting import until

ROWS = 20_000
HUGE_PAGES = 3
PROPERTIES = {"name": {"type": "string"}, "stock": {"type": "integer"}}
SCHEMA = {"type": "array", "items": {"type": "object", "properties": PROPERTIES}}
TEXT = "A small page, for which somebody is waiting."


def table():
    rows = "".join(f"<tr><td>Part {n}<td>{n % 97}<td>Shelf {n % 13}" for n in range(ROWS))
    return f"<title>Parts</title><table><tr><th>Name<th>Stock<th>Place{rows}</table>"


def small_page_seconds(site, render):
    from django_browser_ops import enqueue

    started = time.perf_counter()
    url = site.url("/small")
    result = enqueue(actor_id="small", run_id="r", kind="inspect", url=url, render=render).wait(120)
    seconds = time.perf_counter() - started
    assert result.status == "ok", result.error
    assert TEXT in result.data["markdown"]
    return seconds


def beside_huge_pages(site, render):
    """Time one small page after another, from the huge pages' start until the first has ended."""
    from django_browser_ops import Budget, enqueue
    from django_browser_ops.models import Operation

    request = {"actor_id": "huge", "run_id": "r", "kind": "extract", "url": site.url("/huge")}
    budget = Budget(max_seconds=300, max_bytes=5_000_000, max_concurrent=HUGE_PAGES)
    site.visits.clear()
    huge = [
        enqueue(**request, schema=SCHEMA, render=render, budget=budget) for _ in range(HUGE_PAGES)
    ]
    until(lambda: site.hits("/huge") == HUGE_PAGES, 120)
    running = Operation.objects.filter(pk__in=[each.pk for each in huge], outcome="")
    times = [small_page_seconds(site, render)]
    while running.count() == HUGE_PAGES:
        times.append(small_page_seconds(site, render))
    for operation in huge:
        result = operation.wait(300)
        assert result.status == "ok", result.error
        assert result.data == [{"name": f"Part {n}", "stock": n % 97} for n in range(ROWS)]
    return times


def measure(site, render, rounds):
    with running_worker(HUGE_PAGES + 1):
        small_page_seconds(site, render)  # To warm up.
        alone, beside = [], []
        for _ in range(rounds):
            alone += [small_page_seconds(site, render) for _ in range(10)]
            beside += beside_huge_pages(site, render)
    # Means, because one long wait is one sample among many short ones.
    usual, mean, worst = statistics.mean(alone), statistics.mean(beside), max(beside)
    figures = f"{1000 * usual:.0f} | {1000 * mean:.0f} | {mean / usual:.1f} | {worst / usual:.1f}"
    print(f"| `{render}` | {figures} |", flush=True)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    renders = ("never", "auto", "browser")
    parser.add_argument("--render", nargs="+", choices=renders, default=renders)
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    options = parser.parse_args(arguments)
    print("| Render | Alone, ms | Beside, ms | Times as long | The slowest |")
    print("| --- " * 5 + "|")
    with deployment(), Site() as site:
        site.serve("/small", f"<title>Small</title><p>{TEXT}</p>")
        site.serve("/huge", table())
        for render in options.render:
            measure(site, render, options.rounds)


if __name__ == "__main__":
    main()
