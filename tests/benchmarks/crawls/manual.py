"""Crawl a manual to markdown, against Scrapy with trafilatura, and weigh the database."""

import argparse
import json
import mimetypes
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path

from django.db import connection

from tests.benchmarks import reading
from tests.benchmarks.crawls.slow_hosts import markdown_by_url
from tests.benchmarks.deployment import deployment, running_worker
from tests.benchmarks.rivals import python_with
from tests.support.site import Site

RIVALS = ("scrapy==2.19.0", reading.RIVAL)
PROCESSES = 2
_SIZES = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()",
    # With indexes and dead rows, but without the server's own catalogue.
    "postgresql": "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables",
}


def ours(url):
    from django_browser_ops import crawl

    plan = {"render": "never", "content": "main", "delay": 0, "max_pages": 10_000}
    with running_worker(processes=PROCESSES):
        started = time.perf_counter()
        job = crawl(actor_id="a", run_id="r", url=url, **plan).wait(600)
        seconds = time.perf_counter() - started
    return seconds, markdown_by_url(job)


def scrapy(*urls, at_once=16):
    python = python_with(RIVALS, ".venv/scrapy")
    command = [python, "-m", f"{__package__}.scrapy_crawler", str(at_once), *urls]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def size_against_markdown():
    from django_browser_ops.models import Crawl

    texts = (text for job in Crawl.objects.all() for text in markdown_by_url(job).values())
    markdown = sum(len(text.encode()) for text in texts if text)
    with connection.cursor() as cursor:
        cursor.execute(_SIZES[connection.vendor])
        return int(cursor.fetchone()[0]) / markdown


def measure(system, site, pages):
    """Return the pages a second, the wrong answers and the pages not requested exactly once."""
    site.visits.clear()
    seconds, answers = system(site.url("/index.html"))
    hits = Counter(visit.path for visit in site.visits)
    wrong = sum(not reading.is_right(pages[path], answers.get(site.url(path))) for path in pages)
    return len(pages) / seconds, wrong, sum(hits[path] != 1 for path in pages)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manual", type=Path, default=reading.MANUAL)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--postgresql", action="store_true", help="with django-rq")
    options = parser.parse_args()
    pages = {f"/{file.name}": file.read_text() for file in options.manual.glob("*.html")}
    rounds = {ours: [], scrapy: []}
    with deployment(postgresql=options.postgresql), Site() as site:
        for file in options.manual.iterdir():
            content_type = f"{mimetypes.guess_type(file)[0]}; charset=utf-8"
            site.serve(f"/{file.name}", file.read_bytes(), content_type=content_type)
        for number in range(options.rounds):
            for system, found in rounds.items():
                found.append(measure(system, site, pages))
            if not number:
                size = size_against_markdown()
    print(f"| {len(pages):,} pages | A second (range) | Wrong answers | Not requested once |")
    print("| --- " * 4 + "|")
    for system, found in rounds.items():
        rates, wrong, repeated = zip(*found, strict=True)
        rate = f"{statistics.median(rates):.0f} ({min(rates):.0f}–{max(rates):.0f})"
        print(f"| {system.__name__} | {rate} | {max(wrong)} | {max(repeated)} |")
    ratio = statistics.median(a[0] / b[0] for a, b in zip(*rounds.values(), strict=True))
    print(f"\nOurs is {ratio:.2f} times as fast.")
    print(f"The database of one crawl is {size:.2f} times its markdown.")
    if any(wrong or repeated for _, wrong, repeated in rounds[ours]):
        raise SystemExit("Our crawl did not read every page once and right.")


if __name__ == "__main__":
    main()
