"""The other origins that a page redirects to, each of which has its own robots.txt.

A redirect to an origin whose file is not known is stopped. The page notes the origin in its row,
waits until the crawl has that file, and is then asked for again.
"""

from collections.abc import Iterable
from datetime import timedelta

from django_browser_ops.crawling import robots
from django_browser_ops.crawling.frontier import Frontier
from django_browser_ops.models import CrawlPage, CrawlSite
from django_browser_ops.models.crawl_states import PageState

MAX_DETOURS = 10
"""How many other origins one page may lead through."""
FIRST_SITES = 5
_LOOK_AGAIN = timedelta(seconds=0.25)


def known_sites(page: CrawlPage, first_sites: Iterable[CrawlSite]) -> dict[str, CrawlSite]:
    """Return, by origin, the sites with known rules that a page is likely to end on.

    The crawl's first sites are among them, since all of a site's pages may lead to the same one.
    """
    sites = [*first_sites, page.site]
    if page.detours:
        sites += CrawlSite.objects.filter(crawl_id=page.crawl_id, origin__in=page.detours.split())
    return {
        site.origin: site
        for site in sites
        if site and (site is page.site or not robots.is_pending(site))
    }


def wait_for(frontier: Frontier, page: CrawlPage, origin: str) -> None:
    """Have an origin's robots.txt fetched, and the page asked for again after it."""
    frontier.wake(frontier.site_at(origin))
    origins = dict.fromkeys([*page.detours.split(), origin])
    frontier.update(page, state=PageState.WAITING, detours="\n".join(origins))


def holds_back(frontier: Frontier, page: CrawlPage) -> bool:
    """Return whether a page still waits for such a file. If so, it is looked at again soon."""
    if is_held := any(robots.is_pending(frontier.site_at(each)) for each in page.detours.split()):
        frontier.update(page, retry_at=frontier.now + _LOOK_AGAIN)
    return is_held
