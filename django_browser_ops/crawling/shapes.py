"""Which pages of a crawl are read both with and without a browser, to see whether they need one.

Pages have the same shape if their URLs are built alike and they load the same scripts and style
sheets. The first pages of a shape are sampled, and then ever fewer.
"""

import re
from collections.abc import Callable

from django_browser_ops.backends.http.samples import Way
from django_browser_ops.crawling.page_urls import PageUrl, route_in, short_digest
from django_browser_ops.crawling.settling import NEEDS_BROWSER
from django_browser_ops.models import CrawlPage
from django_browser_ops.reading.needs_browser import scripts_and_styles
from django_browser_ops.reading.snapshot import Snapshot

FIRST_SAMPLES = 2
MAX_SHAPES = 100
"""For each site. Further shapes count as one."""


class ShapeSampler:
    """Chooses how one page is read, from the samples that its site has had so far.

    Args:
        page: The page, with its site.
        report: Is called with the shape and whether the two readings were alike.
    """

    def __init__(self, page: CrawlPage, report: Callable[[tuple[str, bool]], None]) -> None:
        assert page.site is not None
        self._number = page.pk
        self._is_a_route = bool(route_in(page.url))
        self._shapes: dict[str, int] = page.site.shapes
        self._report = report

    def choose(self, page: Snapshot) -> Way:
        if self._is_a_route:
            return "browser"
        if not (loaded := scripts_and_styles(page)):
            return "plain"
        self._shape = short_digest(f"{_pattern(PageUrl.of(page.url))} {loaded}")[:12]
        if self._shape not in self._shapes and len(self._shapes) >= MAX_SHAPES:
            self._shape = "other"
        if (alike := self._shapes.get(self._shape, 0)) == NEEDS_BROWSER:
            return "browser"
        # After the first samples: one page in 16, then one in 64, and so on.
        return "both" if alike < FIRST_SAMPLES or self._number % 4**alike == 0 else "plain"

    def record(self, *, alike: bool) -> None:
        self._report((self._shape, alike))


def _pattern(url: PageUrl) -> str:
    """Return a URL's first folder, its number of segments and the names of its parameters."""
    *folders, _ = url.path.strip("/").split("/")
    first = re.sub(r"\d+", "0", folders[0]) if folders else ""
    names = sorted({pair.partition("=")[0] for pair in url.query[1:].split("&")})
    return f"{first} {len(folders)} {names}"
