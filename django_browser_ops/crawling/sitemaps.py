"""Where a crawl looks for sitemaps, and what it makes of one that is missing or is not one."""

from django_browser_ops.crawling import robots, scope
from django_browser_ops.crawling.following import add_entries
from django_browser_ops.crawling.frontier import Frontier
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.page_urls import PageUrl, page_urls, without_www
from django_browser_ops.errors import UnsupportedContent
from django_browser_ops.models import CrawlPage, CrawlSite
from django_browser_ops.models.crawl_states import READ, Limit, PageState, Role
from django_browser_ops.values.result import Result

NAMES = ("sitemap.xml", "sitemap_index.xml", "sitemap-index.xml")
"""What is tried in a folder, in turn, until one is found."""
ROOT_NAMES = (*NAMES, "wp-sitemap.xml", "sitemap.xml.gz", "sitemap.php", "sitemap.txt")
MAX_FOLDERS = 4


def look_for(frontier: Frontier, site: CrawlSite, within: str) -> None:
    """Add the sitemaps that robots.txt names, and a first guess for each folder around a scope."""
    named = page_urls(robots.sitemaps_of(site), base=site.origin)
    # They count as nested in robots.txt, which is what tells them from guesses.
    frontier.add_found(named, within=within, depth=1, role=Role.SITEMAP)
    names = within.split("/")[1:-1][:MAX_FOLDERS]
    folders = ["/".join(["", *names[:count], ""]) for count in range(bool(named), len(names) + 1)]
    guesses = page_urls(f"{site.origin}{folder}{NAMES[0]}" for folder in folders)
    frontier.add_found(guesses, within=within, depth=0, role=Role.SITEMAP)


def ask_again_in_other_role(
    frontier: Frontier, start: CrawlPage, result: Result, leads: Leads
) -> bool:
    """Have a start read as a page or as a sitemap, if its name misled. Return whether it is."""
    plan = frontier.plan
    is_named_so = scope.is_a_sitemap(PageUrl.of(start.url), plan)
    if not (start.is_start and plan.reads_sitemaps) or is_named_so != (start.role == Role.SITEMAP):
        return False
    if not (leads.is_mislabelled or _is_unreadable(result)):
        return False
    if is_named_so:
        frontier.report_limit(Limit.NO_SITEMAP)
    change_role(frontier, start, Role.PAGE if is_named_so else Role.SITEMAP)
    frontier.update(start, state=PageState.WAITING)
    return True


def change_role(frontier: Frontier, start: CrawlPage, role: Role) -> None:
    step = 1 if role == Role.PAGE else -1
    frontier.crawl.page_count += step
    frontier.crawl.sitemap_count -= step
    frontier.update(start, role=role)


def settle_guess(frontier: Frontier, sitemap: CrawlPage, result: Result) -> bool:
    """If a guessed sitemap is not there, try the next name and return ``True``."""
    status = result.http_status or 0
    is_absent = _is_unreadable(result) or (400 <= status < 500 and status != 429)
    if sitemap.is_start or sitemap.depth or not is_absent:
        return False
    frontier.update(sitemap, state=PageState.ABSENT)
    frontier.crawl.sitemap_count -= 1
    url = PageUrl.of(sitemap.url)
    folder, _, name = url.path.rpartition("/")
    names = NAMES if folder else ROOT_NAMES
    later = names[names.index(name) + 1 :] if name in names else ()
    following = page_urls(later[:1], base=url.href)
    frontier.add_found(following, within=sitemap.scope, depth=0, role=Role.SITEMAP)
    return True


def follow(frontier: Frontier, sitemap: CrawlPage, result: Result, leads: Leads) -> None:
    """Add what a sitemap lists, or report that it has failed."""
    if result.error:
        frontier.report_limit(Limit.SITEMAP_FAILED)
    if sitemap.is_start:
        sitemap.scope = f"{_host_of_entries(result.final_url or sitemap.url, leads)}/"
    add_entries(frontier, sitemap, leads)
    depth = sitemap.depth + 1
    frontier.add_found(leads.sitemaps, within=sitemap.scope, depth=depth, role=Role.SITEMAP)


def report_missing(frontier: Frontier) -> None:
    """Report if every guess for some site has failed, and its robots.txt names no sitemap."""
    if frontier.plan.sitemap:
        tried = frontier.pages.filter(role=Role.SITEMAP)
        exhausted = tried.filter(state=PageState.ABSENT, url__endswith=f"/{ROOT_NAMES[-1]}")
        if exhausted.exclude(site__in=tried.filter(state__in=READ).values("site")).exists():
            frontier.report_limit(Limit.NO_SITEMAP)


def _is_unreadable(result: Result) -> bool:
    return bool(result.error and result.error.code == UnsupportedContent.code)


def _host_of_entries(url: str, leads: Leads) -> str:
    """Return the one host that a sitemap lists pages of, or else its own. Feeds are often apart."""
    hosts = {without_www(each.host): each.host for each in leads.pages}
    return hosts.popitem()[1] if len(hosts) == 1 else PageUrl.of(url).host
