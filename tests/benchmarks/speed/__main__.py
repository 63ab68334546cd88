"""Run the speed benchmarks. Each part checks its answers, and a wrong one fails the run."""

import argparse
import statistics
import subprocess
import sys
import time
from typing import NamedTuple

from tests.benchmarks.speed import comparison


class Pair(NamedTuple):
    """Two systems to time on one workload."""

    measure: str
    workload: str
    concurrency: int
    ours: str
    rival: str


NEVER = 'A static article, `render="never"` against our browser'
CRAWL4AI = "The links page against Crawl4AI"
BARE = "The links page against bare Playwright"
LIST = "A list of the links page as one crawl, against Crawl4AI"
COMPARISONS = {
    "fetching": [Pair(NEVER, "article", 4, "ours-no-browser", "ours-sqlite")],
    "browser": [
        Pair(CRAWL4AI, "links", 1, "ours-sqlite", "crawl4ai"),
        Pair(CRAWL4AI, "links", 4, "ours-sqlite", "crawl4ai"),
        Pair(BARE, "links", 4, "ours-sqlite", "bare-playwright"),
    ],
    "list": [Pair(LIST, "links", 4, "ours-list", "crawl4ai")],
}
# Each sets Django up in its own way, so each gets a process.
MODULES = {
    "reading": ["tests.benchmarks.reading"],
    "lifecycle": ["tests.benchmarks.lifecycle"],
    "backlog": ["tests.benchmarks.backlog"],
    "neighbours": ["tests.benchmarks.neighbours"],
    "memory": ["tests.benchmarks.memory"],
    "manual": ["tests.benchmarks.crawls.manual"],
    "manual-postgresql": ["tests.benchmarks.crawls.manual", "--postgresql"],
    "many-hosts": ["tests.benchmarks.crawls.many_hosts"],
    "hanging-host": ["tests.benchmarks.crawls.hanging_host"],
    "connections": ["tests.benchmarks.connections"],
    "connections-no-queue": ["tests.benchmarks.connections", "--no-queue"],
    "large-site": ["tests.benchmarks.crawls.large_site"],
    "watches": ["tests.benchmarks.crawls.idle_watches"],
    "logins": ["tests.benchmarks.logins"],
    "http": ["tests.benchmarks.over_http"],
}
PARTS = [*COMPARISONS, *MODULES]


def parse_arguments():
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}", description=__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    group = parser.add_argument_group(f"for {', '.join(COMPARISONS)}")
    group.add_argument("--rounds", type=int, default=5)
    group.add_argument("--operations", type=int, default=24, help="In each round.")
    group.add_argument("--processes", type=int, default=1, help="Of our worker.")
    return parser.parse_args()


def compare(pairs, options):
    """Time the systems that the pairs name, and print how they compare."""
    flags = [f"--{name}={getattr(options, name)}" for name in ("rounds", "operations", "processes")]
    rows = []
    for workload, concurrency in dict.fromkeys((p.workload, p.concurrency) for p in pairs):
        alike = [p for p in pairs if (p.workload, p.concurrency) == (workload, concurrency)]
        systems = dict.fromkeys(system for p in alike for system in (p.ours, p.rival))
        what = [f"--workloads={workload}", f"--concurrency={concurrency}", "--systems", *systems]
        results = comparison.main([*flags, "--no-memory", *what])[concurrency][workload]
        rows += [table_row(pair, results) for pair in alike]
    print("\n| Measure | At once | Times as fast (range) |")
    print("| --- " * 3 + "|", *rows, sep="\n", flush=True)


def table_row(pair, results):
    """Return a table's row. Each ratio is taken within one round, so that drift cancels."""
    ours, rival = (comparison.milliseconds_each(results[s]) for s in (pair.ours, pair.rival))
    ratios = [theirs / mine for mine, theirs in zip(ours, rival, strict=True)]
    median = statistics.median(ratios)
    measured = f"{median:.2f} ({min(ratios):.2f}–{max(ratios):.2f})"
    return f"| {pair.measure} | {pair.concurrency} | {measured} |"


def succeeds(part, options):
    if part in MODULES:
        return subprocess.call([sys.executable, "-m", *MODULES[part]]) == 0
    try:
        compare(COMPARISONS[part], options)
    except SystemExit as failure:  # A wrong answer, which should not cost the other parts.
        print(failure, file=sys.stderr)
        return False
    return True


def main():
    options, failed = parse_arguments(), []
    for part in options.parts:
        print(f"\n## {part.capitalize()}\n", flush=True)
        started = time.monotonic()
        if not succeeds(part, options):
            failed.append(part)
        print(f"\nThis part took {time.monotonic() - started:.0f} s.", flush=True)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
