"""Count the pages that get a warning: ``python -m tests.benchmarks.warned_pages FOLDER...``."""

import argparse
from collections import Counter
from pathlib import Path

from django_browser_ops.reading.obstacles import is_bot_challenge, is_empty
from django_browser_ops.reading.snapshot import Snapshot
from tests.benchmarks import datasets
from tests.benchmarks.deployment import deployment


def in_browser(pages):
    """Yield each page's key, with the codes of its warnings and of its error."""
    for key, result in datasets.run_each(pages, kind="inspect").items():
        yield key, {str(each.code) for each in (*result.warnings, result.error) if each}


def from_html(pages):
    """Yield the same for what can be judged from the HTML alone."""
    checks = {"BLOCKED": is_bot_challenge, "EMPTY_PAGE": is_empty}
    for key, html in pages.items():
        snapshot = Snapshot.from_html(html.decode(errors="replace"), url="http://page.test/")
        yield key, [code for code, check in checks.items() if check(snapshot)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each as for the article benchmark")
    parser.add_argument("--no-browser", action="store_true", help="judge only the HTML")
    options = parser.parse_args()
    judge = from_html if options.no_browser else in_browser
    with deployment():
        for folder in options.folders:
            pages, _ = datasets.load(folder)
            found = {key: codes for key, codes in judge(pages) if codes}
            for key, codes in sorted(found.items()):
                print(key, *sorted(codes))
            counts = Counter(code for codes in found.values() for code in codes)
            print(f"{folder.name}: {len(found)} of {len(pages)} pages", dict(counts), flush=True)


if __name__ == "__main__":
    main()
