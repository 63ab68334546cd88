"""Serving a folder of captured pages to the real product, with nothing leaving the machine."""

import contextlib
import gzip
import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor

import django
from django.core.management import call_command

from tests.support.site import Site

HEADERS = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
POLICY = {
    "allowed_hosts": ["127.0.0.1"],
    "resource_hosts": ["127.0.0.1"],
    "allowed_networks": ["127.0.0.1/32"],
    "ports": None,
}


def load(folder):
    """Return the HTML and the answers of a data set, each by the page's key."""
    truth = json.loads((folder / "ground-truth.json").read_text(encoding="utf-8"))
    pages = {key: gzip.decompress((folder / f"html/{key}.html.gz").read_bytes()) for key in truth}
    return pages, truth


@contextlib.contextmanager
def scratch_site():
    """Set Django up on a throwaway SQLite file."""
    with tempfile.TemporaryDirectory() as folder:
        database = {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/db.sqlite3"}
        settings = {"DATABASES": {"default": database}, "BROWSER_OPS": {"POLICY": POLICY}}
        os.environ.update(
            DJANGO_SETTINGS_MODULE="tests.settings", TEST_SETTINGS=json.dumps(settings)
        )
        django.setup()
        call_command("migrate", verbosity=0)
        yield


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
