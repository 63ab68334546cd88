"""Time several systems in turn on the same pages."""

import argparse
import contextlib
import shutil
import statistics
import time
from collections import Counter
from functools import partial

from tests.benchmarks.processes import PARTS, REST, memory_samples
from tests.benchmarks.speed.systems import BROWSERS, SYSTEMS, Runner
from tests.benchmarks.speed.workloads import NAMES, Workloads
from tests.support.site import Site

COLUMNS = ["System", "ms each (range)", "Against ours", "p95, ms", "Peak MB", "CPU ms each"]
COLUMNS += [*PARTS, REST]
# Long enough for the work that a system does after its last answer to be out of the way.
REST_SECONDS = 0.4


def parse_arguments(arguments=None):
    parser = argparse.ArgumentParser(prog=f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=BROWSERS)
    parser.add_argument("--workloads", nargs="+", choices=NAMES, default=NAMES)
    parser.add_argument("--concurrency", nargs="+", type=int, default=[1, 4])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--operations", type=int, default=24, help="In each round.")
    parser.add_argument("--processes", type=int, default=1, help="Of our worker.")
    parser.add_argument("--no-memory", action="store_true", help="Leave out the pass for memory.")
    parser.add_argument("--rivals", default=".venv/rivals", help="Made if it does not exist.")
    parser.add_argument("--executable", default=shutil.which("chromium-headless-shell"))
    return parser.parse_args(arguments)


def count_for(system, workload, concurrency, operations):
    """Fewer where each takes long, more where it is quick, and at least one for each thread."""
    operations *= 1 if system in BROWSERS else 6
    slow = (system == "browser-per-job") + (workload == "heavy")
    return max(operations // 3**slow, concurrency)


def time_rounds(runners, pages, rounds):
    """The systems take turns, and the order turns too, so that drift touches all alike."""
    results = {runner.system: [] for runner in runners}
    for number in range(rounds):
        for runner in runners[number % len(runners) :] + runners[: number % len(runners)]:
            time.sleep(REST_SECONDS)
            results[runner.system].append(runner.round(pages(runner.system)))
    return results


def peak_megabytes(runner, pages):
    with memory_samples(runner.pid) as samples:
        runner.round(pages)
    return max(samples, default=0)


def milliseconds_each(rounds):
    return [1000 * each["wall"] / each["count"] for each in rounds]


def report(title, results, peaks):
    print(f"\n{title}\n\n| {' | '.join(COLUMNS)} |\n|{' --- |' * len(COLUMNS)}")
    each = {system: milliseconds_each(rounds) for system, rounds in results.items()}
    ours = statistics.median(next(iter(each.values())))
    for system, rounds in results.items():
        median = statistics.median(each[system])
        latencies = [seconds for r in rounds for seconds in r["seconds"]]
        count, cpu = sum(r["count"] for r in rounds), sum((r["cpu"] for r in rounds), Counter())
        parts = (cpu[part] for part in (*PARTS, REST))
        cells = [
            system,
            f"{median:.0f} ({min(each[system]):.0f}–{max(each[system]):.0f})",
            f"{median / ours:.2f}",
            f"{1000 * statistics.quantiles(latencies, n=20, method='inclusive')[-1]:.0f}",
            f"{peaks[system]:.0f}" if system in peaks else "–",
            *(f"{1000 * seconds / count:.0f}" for seconds in (cpu.total(), *parts)),
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def compare(options, workloads, concurrency):
    """Print a table for each workload, and return its rounds by system."""

    def pages(workload, system):
        return workloads.pages(
            workload, count_for(system, workload, concurrency, options.operations)
        )

    start = partial(
        Runner,
        concurrency=concurrency,
        processes=options.processes,
        executable=options.executable,
        rivals=options.rivals,
    )
    # Each system alone, since Chromium's shared pages would be split between all that run.
    peaks = {workload: {} for workload in options.workloads}
    for system in () if options.no_memory else options.systems:
        with start(system) as runner:
            for workload in options.workloads:
                peaks[workload][system] = peak_megabytes(runner, pages(workload, system))
    with contextlib.ExitStack() as stack:
        runners = [stack.enter_context(start(system)) for system in options.systems]
        for runner in runners:
            runner.round(pages(options.workloads[0], runner.system))  # To warm up.
        results = {}
        for workload in options.workloads:
            results[workload] = time_rounds(runners, partial(pages, workload), options.rounds)
            report(f"{workload}, {concurrency} at once", results[workload], peaks[workload])
    return results


def main(arguments=None):
    """Return the rounds by concurrency, workload and system."""
    options = parse_arguments(arguments)
    with Site() as site:
        return {each: compare(options, Workloads(site), each) for each in options.concurrency}


if __name__ == "__main__":
    main()
