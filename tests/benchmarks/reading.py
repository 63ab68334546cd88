"""Time reading a manual's pages from HTML to markdown, against trafilatura."""

import argparse
import json
import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from functools import partial
from pathlib import Path

from lxml.html import document_fromstring

from django_browser_ops.engine.bounds import fit_inspection
from django_browser_ops.reading.actions.candidates import candidate_actions
from django_browser_ops.reading.anchors import heading_anchors
from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.obstacles import is_bot_challenge, is_empty
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.scrubbing.redaction import Redactor
from tests.benchmarks import trafilatura_reader
from tests.benchmarks.rivals import python_with
from tests.benchmarks.trafilatura_reader import timed

MANUAL = "/usr/share/doc/postgresql-doc-15/html"
RIVAL = "trafilatura==2.4.0"
URL = "https://example.com/docs/page.html"
MAX_BYTES = 1_000_000
# The systems take turns after this many pages, so that drift touches both alike.
PAGES_A_TURN = 10
MIN_WORDS_KEPT = 0.9
# A page of code or of links may have no paragraph but its footer's date.
MIN_PARAGRAPH_CHARS = 40


def parse_arguments(arguments):
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.reading", description=__doc__)
    parser.add_argument("--manual", type=Path, default=MANUAL)
    parser.add_argument("--pages", type=int, default=300, help="Chosen at random, with a seed.")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--rival", default=".venv/trafilatura", help="Made if it does not exist.")
    return parser.parse_args(arguments)


def sample_of(manual, count):
    paths = sorted(manual.rglob("*.html"))
    if not paths:
        sys.exit(f"{manual} has no HTML pages. Install postgresql-doc-15, or name a --manual.")
    chosen = random.Random(1).sample(paths, min(count, len(paths)))
    return [path.read_text(encoding="utf-8") for path in chosen]


def inspect(html):
    """Do all that an ``inspect`` does between a page's HTML and its result's JSON."""
    snapshot = Snapshot.from_html(html, url=URL)
    if is_bot_challenge(snapshot) or is_empty(snapshot):
        return ""
    parts, headings = snapshot.expanded(), {}
    page = inspect_page(snapshot, "main", parts=parts, headings=headings)
    page["actions"] = candidate_actions(snapshot)
    data, _ = fit_inspection(Redactor().data(page), MAX_BYTES)
    json.dumps([data, heading_anchors(parts, data["markdown"], headings)])
    return data["markdown"]


def ask(process, pages):
    print(json.dumps(pages), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline() or sys.exit("trafilatura has ended."))


def is_right(html, markdown):
    """Return whether an answer has text, and the words of the page's longest paragraph."""
    paragraphs = (each.text_content() for each in document_fromstring(html.encode()).iter("p"))
    longest = max(paragraphs, key=len, default="")
    wanted = _words(longest) if len(longest) >= MIN_PARAGRAPH_CHARS else set()
    return bool(markdown) and len(wanted & _words(markdown)) >= MIN_WORDS_KEPT * len(wanted)


def _words(text):
    return set(re.findall(r"[A-Za-z]+", text))


def time_round(systems, pages):
    """Return each system's CPU milliseconds a page, and its count of wrong answers."""
    milliseconds, wrong = Counter(), Counter()
    for turn, start in enumerate(range(0, len(pages), PAGES_A_TURN)):
        some = pages[start : start + PAGES_A_TURN]
        for name in sorted(systems, reverse=bool(turn % 2)):
            seconds, answers = systems[name](some)
            milliseconds[name] += 1000 * seconds / len(pages)
            wrong[name] += sum(not is_right(*pair) for pair in zip(some, answers, strict=True))
    return milliseconds, wrong


def report(rounds, count):
    print(f"\nReading a manual's page from HTML to markdown, against trafilatura: {count} pages\n")
    print("| System | CPU ms each (range) | Against ours | Wrong answers |")
    print("| --- | --- | --- | --- |")
    for name in ("ours", "trafilatura"):
        each = [milliseconds[name] for milliseconds, _ in rounds]
        ratio = statistics.median(times[name] / times["ours"] for times, _ in rounds)
        spread = f"{statistics.median(each):.1f} ({min(each):.1f}–{max(each):.1f})"
        print(f"| {name} | {spread} | {ratio:.2f} | {max(wrong[name] for _, wrong in rounds)} |")


def main(arguments=None):
    options = parse_arguments(arguments)
    pages = sample_of(options.manual, options.pages)
    command = [python_with([RIVAL], options.rival), "-m", trafilatura_reader.__name__]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as rival:
        systems = {"ours": partial(timed, inspect), "trafilatura": partial(ask, rival)}
        time_round(systems, pages[:PAGES_A_TURN])  # To warm up.
        rounds = [time_round(systems, pages) for _ in range(options.rounds)]
    report(rounds, len(pages))
    if any(wrong["ours"] for _, wrong in rounds):
        sys.exit("Some of our answers were wrong.")


if __name__ == "__main__":
    main()
