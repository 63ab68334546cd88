"""How much longer healthy hosts take beside one that never answers, in a default worker."""

import argparse
import statistics
import time

from tests.benchmarks.crawls.slow_hosts import POLICY, Host, SlowHosts, markdown_by_url
from tests.benchmarks.deployment import deployment, running_worker

HOSTS, PAGES = 6, 60
HANGING_PAGES = 200  # More than a worker has in flight.
PATIENCE_SECONDS = 60


def measure(hosts, hanging_urls, other_url):
    """Return the seconds for a crawl's healthy pages, and then for another actor's one page."""
    from django_browser_ops import cancel_crawl, crawl, enqueue

    common = {"run_id": "r", "render": "never"}
    with running_worker():
        started = time.perf_counter()
        job = crawl(actor_id="a", urls=[*hanging_urls, *hosts.texts], **common)
        try:
            while (done := job.counts["ok"]) < PAGES:
                if time.perf_counter() - started > PATIENCE_SECONDS:
                    raise SystemExit(f"{done} of {PAGES} pages were read in {PATIENCE_SECONDS} s.")
                time.sleep(0.05)
            crawled = time.perf_counter()
            other = enqueue(actor_id="b", kind="inspect", url=other_url, **common)
            assert other.wait(PATIENCE_SECONDS).data["markdown"] == "Other"
            ended = time.perf_counter()
        finally:
            cancel_crawl(job.pk, actor_id="a")
    hosts.check("Ours", markdown_by_url(job))
    return crawled - started, ended - crawled


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--postgresql", action="store_true", help="with django-rq")
    options = parser.parse_args()
    alone, beside = [], []
    with (
        deployment(postgresql=options.postgresql, POLICY=POLICY),
        SlowHosts(hosts=HOSTS, pages=PAGES) as hosts,
    ):
        other_url = hosts.sites[0].serve("/other", "<p>Other</p>", delay=0.5)
        for _ in range(options.rounds):
            alone.append(measure(hosts, [], other_url))
            # Its robots.txt does answer, or none of its pages would be asked for.
            with Host() as hanging:
                urls = [hanging.hang(f"/{number}") for number in range(HANGING_PAGES)]
                beside.append(measure(hosts, urls, other_url))
                assert hanging.hits("/0")
    print("| Measure | Alone, s | Beside, s | Times as long |")
    print("| --- " * 4 + "|")
    for place, name in enumerate([f"{PAGES} healthy pages", "Another actor's page"]):
        usual, slowed = ([each[place] for each in rounds] for rounds in (alone, beside))
        ratio = statistics.median(b / a for a, b in zip(usual, slowed, strict=True))
        medians = f"{statistics.median(usual):.1f} | {statistics.median(slowed):.1f}"
        print(f"| {name} | {medians} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
