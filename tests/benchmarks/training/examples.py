"""The labelled pages that the classifier learns from. None is from a site that is set aside."""

import random
from dataclasses import dataclass

from django_browser_ops.reading.article.page import Page
from django_browser_ops.reading.cookie_banners import consent_overlays
from tests.benchmarks import datasets, labelled_pages, manuals
from tests.benchmarks.training.alignment import wanted_shares

PAGES_OF_EACH_MANUAL = 16
MAX_MANUAL_BYTES = 150_000


@dataclass
class Example:
    """One page with its answer. ``shares`` has the share of each line that is main content."""

    source: str
    key: str
    site: int
    kind: str
    page: Page
    wanted: str
    shares: list[float]


def from_data_set(folder, source, answer):
    pages, truth = datasets.load(folder / source)
    for key, about in truth.items():
        if not labelled_pages.is_set_aside(about["url"]):
            page = _page(pages[key])
            shares = wanted_shares([block.line for block in page.lines], about[answer])
            site, kind = labelled_pages.site_number(about["url"]), about.get("kind", "article")
            yield Example(source, key, site, kind, page, about[answer], shares)


def from_manuals(folder):
    for number, manual in enumerate(manuals.MANUALS):
        if manual.is_set_aside:
            continue
        paths = [path for path in manual.paths(folder) if path.stat().st_size < MAX_MANUAL_BYTES]
        for path in random.Random(0).sample(paths, min(len(paths), PAGES_OF_EACH_MANUAL)):
            page = _page(path.read_bytes())
            if inside := manual.content_of(page.snapshot):
                shares = [float(block.element in inside) for block in page.lines]
                wanted = " ".join(block.line for block in page.lines if block.element in inside)
                yield Example("manuals", str(path), number, "documentation", page, wanted, shares)


def load(data, manuals_folder):
    return [
        *from_data_set(data, "pages", "main_content"),
        *from_data_set(data, "articles", "articleBody"),
        *from_manuals(manuals_folder),
    ]


def _page(html):
    snapshot = labelled_pages.snapshot_of(html).expanded()
    return Page(snapshot, consent_overlays(snapshot))
