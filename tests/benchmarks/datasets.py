"""Serving a folder of captured pages to the real product, with nothing leaving the machine."""

import gzip
import json
from concurrent.futures import ThreadPoolExecutor

from tests.support.site import Site

HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


def load(folder):
    """Return the HTML and the answers of a data set, each by the page's key."""
    truth = json.loads((folder / "ground-truth.json").read_text(encoding="utf-8"))
    pages = {key: gzip.decompress((folder / f"html/{key}.html.gz").read_bytes()) for key in truth}
    return pages, truth


def run_each(pages, **arguments):
    """Run one operation for each page, two at once, and return the results by key."""
    from django_browser_ops import run

    with Site() as site, ThreadPoolExecutor(2) as pool:

        def read(key):
            url = site.serve(f"/{key}", pages[key], headers=HEADERS)
            return key, run(actor_id="benchmark", run_id="benchmark", url=url, **arguments)

        return dict(pool.map(read, pages))


def f1(precision, recall):
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
