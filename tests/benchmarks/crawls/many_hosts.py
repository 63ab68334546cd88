"""Read 400 pages on 40 hosts that answer in 0.5 s with a default worker, against Scrapy."""

import argparse
import statistics
import time
from functools import partial

from tests.benchmarks.crawls.manual import scrapy
from tests.benchmarks.crawls.slow_hosts import POLICY, SlowHosts, markdown_by_url
from tests.benchmarks.deployment import deployment, running_worker

HOSTS, PAGES = 40, 400
SCRAPY_AT_ONCE = (16, 100)
"""How many requests Scrapy has open. Its default is 16."""


def ours(*urls):
    from django_browser_ops import crawl

    with running_worker():
        started = time.perf_counter()
        job = crawl(actor_id="a", run_id="r", urls=urls, render="never", content="main").wait(300)
        seconds = time.perf_counter() - started
    return seconds, markdown_by_url(job)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--postgresql", action="store_true", help="with django-rq")
    options = parser.parse_args()
    rivals = {f"Scrapy at {count}": count for count in SCRAPY_AT_ONCE}
    systems = {"Ours": ours} | {name: partial(scrapy, at_once=n) for name, n in rivals.items()}
    times = {name: [] for name in systems}
    with (
        deployment(postgresql=options.postgresql, POLICY=POLICY),
        SlowHosts(hosts=HOSTS, pages=PAGES) as hosts,
    ):
        for _ in range(options.rounds):
            for name, system in systems.items():
                seconds, answers = system(*hosts.texts)
                hosts.check(name, answers)
                times[name].append(seconds)
    print(f"| {PAGES} pages, {HOSTS} hosts | Seconds (range) | Ours is, times as fast |")
    print("| --- " * 3 + "|")
    for name, found in times.items():
        ratio = statistics.median(a / b for a, b in zip(found, times["Ours"], strict=True))
        seconds = f"{statistics.median(found):.1f} ({min(found):.1f}–{max(found):.1f})"
        print(f"| {name} | {seconds} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
