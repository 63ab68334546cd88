"""Compare reading with and without a browser: ``python -m tests.benchmarks.both_ways FOLDER...``.

A folder is a data set, as for the article benchmark, a folder of data sets, or a site saved as
files, such as a manual. A data set's pages keep their ``<style>``, but run no scripts and load
nothing. A saved site is served whole, with its style sheets and scripts.
"""

import argparse
import contextlib
import difflib
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

from tests.benchmarks import datasets
from tests.benchmarks.deployment import deployment
from tests.benchmarks.pages import plain_text, words
from tests.support.site import Site

MATERIAL_SHARE = 0.05
SAME_ORIGIN = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"
COLUMNS = (
    "Pages",
    "Text differs",
    "By over 5% of words",
    "`auto` used a browser",
    "`auto` kept a differing text",
    "`auto` used a browser for nothing",
    "Unread in the browser",
)


class _Files(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", SAME_ORIGIN)
        super().end_headers()

    def log_message(self, *args):
        pass


@contextlib.contextmanager
def served(folder):
    """Serve a folder on loopback, and give the URLs of its pages."""
    if (folder / "ground-truth.json").exists():
        pages, _ = datasets.load(folder)
        with Site() as site:
            yield [site.serve(f"/{key}", pages[key], headers=datasets.HEADERS) for key in pages]
        return
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Files, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        paths = sorted(str(path.relative_to(folder)) for path in folder.rglob("*.html"))
        try:
            yield [f"http://127.0.0.1:{server.server_port}/{quote(path)}" for path in paths]
        finally:
            server.shutdown()


def read(url, content, render):
    """Return the words of a page, or ``None`` if reading failed, and whether a browser drew it."""
    from django_browser_ops import run

    arguments = {"kind": "inspect", "url": url, "content": content, "render": render}
    result = run(actor_id="benchmark", run_id="benchmark", **arguments)
    text = None if result.error else words(plain_text(result.data["markdown"]))
    return text, result.rendered


def differing_share(drawn, parsed):
    """Return the words that only one text has, as a share of the words that either has."""
    drawn, parsed = Counter(drawn), Counter(parsed)
    return ((drawn - parsed) + (parsed - drawn)).total() / max(1, (drawn | parsed).total())


def compare(url, content, verbose):
    """Return what the page adds to each of ``COLUMNS``."""
    drawn, _ = read(url, content, "browser")
    if drawn is None:
        return 1, 0, 0, 0, 0, 0, 1
    parsed, _ = read(url, content, "never")
    chosen, rendered = read(url, content, "auto")
    differs, share = parsed != drawn, differing_share(drawn, parsed or [])
    is_wrong = not rendered and differing_share(drawn, chosen or []) > MATERIAL_SHARE
    if verbose and differs:
        changes = list(difflib.unified_diff(drawn, parsed or [], n=0, lineterm=""))[2:]
        first = [word for word in changes if not word.startswith("@@")][:20]
        print(f"{url} {content} {share:.1%}", *first, flush=True)
    return 1, differs, share > MATERIAL_SHARE, bool(rendered), is_wrong, rendered and not differs, 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--sample", type=int, metavar="N", help="read N pages of each folder")
    parser.add_argument("--verbose", action="store_true", help="show the first words that differ")
    options = parser.parse_args()
    folders = [
        each
        for folder in options.folders
        for each in sorted(path.parent for path in folder.glob("*/ground-truth.json")) or [folder]
    ]
    rows = [("Folder", "Content", *COLUMNS), ("---",) * (2 + len(COLUMNS))]
    with deployment(), ThreadPoolExecutor(2) as pool:
        for folder in folders:
            with served(folder) as urls:
                if not urls:
                    raise SystemExit(f"{folder} has no pages.")
                sample = random.Random(0).sample(urls, min(options.sample or len(urls), len(urls)))
                for content in ("page", "main"):
                    found = pool.map(
                        partial(compare, content=content, verbose=options.verbose), sample
                    )
                    rows.append((folder, content, *map(sum, zip(*found, strict=True))))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|")


if __name__ == "__main__":
    main()
