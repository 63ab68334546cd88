"""Search a crawl of PostgreSQL's manual: how often a right page is found, and how fast."""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from tests.benchmarks import reading
from tests.benchmarks.deployment import deployment
from tests.support.site import Site

QUESTIONS = json.loads(Path(__file__).with_name("manual_questions.json").read_text("utf-8"))
FIRST = 5
FRESH_PROCESS = """
import sys, time, django
django.setup()
from django_browser_ops.models import Crawl
started = time.perf_counter()
from django_browser_ops.search.model_choice import load_embedder
load_embedder()
loaded = time.perf_counter()
Crawl.objects.get(pk=sys.argv[1]).search(sys.argv[2])
print(loaded - started, time.perf_counter() - loaded)
"""


def indexed(urls):
    """Return a crawl of these pages, and the seconds that indexing it took."""
    from django_browser_ops import crawl
    from django_browser_ops.api.inline_crawls import InlineCrawl
    from django_browser_ops.search.indexing import complete

    plan = {"render": "never", "content": "main", "delay": 0, "max_pages": len(urls)}
    job = crawl(actor_id="a", run_id="r", urls=urls, **plan)
    InlineCrawl(job).perform(concurrency=4)
    started = time.perf_counter()
    complete(job, here=True, timeout=None)
    return job, time.perf_counter() - started


def report_accuracy(job, questions):
    def is_found(question):
        names = {each.url.partition("#")[0].rpartition("/")[2] for each in found(question)}
        return any(f"{page}.html" in names for page in question["pages"])

    def found(question):
        return job.search(question["question"], FIRST)

    for name, is_lookup in (("Everyday questions", False), ("Names and codes", True)):
        right = [is_found(each) for each in questions if each.get("is_lookup", False) == is_lookup]
        print(f"{name}: a right page in the first {FIRST} for {sum(right)} of {len(right)}.")


def report_speed(job, questions, indexing):
    (pages,) = job.standing_pages()
    lengths = pages.values_list("operation__search_index__lengths", flat=True)
    seconds = []
    for question in questions:
        started = time.perf_counter()
        job.search(question["question"])
        seconds.append(time.perf_counter() - started)
    command = [sys.executable, "-c", FRESH_PROCESS, str(job.pk), questions[0]["question"]]
    loading, first = map(float, subprocess.check_output(command).split())
    print(
        f"{sum(len(each.split()) for each in lengths):,} passages, indexed in {indexing:.0f} s. "
        f"A search: {statistics.median(seconds):.3f} s, and at most {max(seconds):.3f}. "
        f"The first of a process: {first:.3f} s, after {loading:.3f} s of loading.",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manual", type=Path, default=reading.MANUAL)
    parser.add_argument("--tuning", action="store_true", help="not the questions set aside")
    parser.add_argument("--words", action="store_true", help="without the model")
    parser.add_argument("--copies", type=int, help="also time a crawl of so many copies")
    parser.add_argument("--postgresql", action="store_true")
    options = parser.parse_args()
    questions = [each for each in QUESTIONS if each["set_aside"] != options.tuning]
    settings = {"SEARCH_MODEL": False if options.words else None}
    pages = {file.name: file.read_bytes() for file in sorted(options.manual.glob("*.html"))}
    with deployment(postgresql=options.postgresql, queue=False, **settings), Site() as site:
        for copies in dict.fromkeys([1, options.copies or 1]):
            urls = [
                site.serve(f"/{copy}/{name}", html, content_type="text/html; charset=utf-8")
                for copy in range(copies)
                for name, html in pages.items()
            ]
            job, indexing = indexed(urls)
            if copies == 1:
                report_accuracy(job, questions)
            report_speed(job, questions, indexing)


if __name__ == "__main__":
    main()
