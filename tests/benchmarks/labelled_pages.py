"""What the benchmarks of main content share: the sites set aside, and two ways to read a page."""

import argparse
import hashlib
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from publicsuffixlist import PublicSuffixList

from django_browser_ops.reading.inspection import inspect_page
from django_browser_ops.reading.snapshot import Snapshot
from tests.benchmarks import datasets

_suffixes = cache(PublicSuffixList)


def site_number(url):
    """Return a number that depends only on the URL's registrable domain."""
    host = urlsplit(url).hostname or ""
    site = _suffixes().privatesuffix(host) or host
    return int.from_bytes(hashlib.sha256(site.encode()).digest()[:8])


def is_set_aside(url):
    """Return whether the URL's site is in the third that is never trained or tuned on."""
    return site_number(url) % 3 == 0


def snapshot_of(html):
    return Snapshot.from_html(html.decode(errors="replace"), url="http://page.test/page")


def parse_options(description, **folder):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path, **folder)
    parser.add_argument("--no-browser", action="store_true", help="read only the HTML")
    parser.add_argument("--set-aside", action="store_true", help="skip the sites trained on")
    return parser.parse_args()


def main_markdown(pages, options):
    """Return the markdown of each page's main content, by key."""
    if options.no_browser:
        return {
            key: inspect_page(snapshot_of(html), "main")["markdown"] for key, html in pages.items()
        }
    from tests.benchmarks.deployment import deployment

    with deployment():
        results = datasets.run_each(pages, kind="inspect", content="main")
    for key, result in results.items():
        if result.error:
            print(f"{key} failed with {result.error.code}, and counts as empty")
    return {key: (result.data or {}).get("markdown", "") for key, result in results.items()}


def read_data_set(options):
    """Return the markdown and the answer of each page, for the sites set aside and the others."""
    pages, truth = datasets.load(options.folder)
    keys = [key for key in truth if is_set_aside(truth[key]["url"]) or not options.set_aside]
    found = main_markdown({key: pages[key] for key in keys}, options)
    groups = {}
    for key in keys:
        name = "Set aside" if is_set_aside(truth[key]["url"]) else "Trained on"
        groups.setdefault(name, []).append((found[key], truth[key]))
    return dict(sorted(groups.items()))
