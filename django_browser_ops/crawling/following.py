"""Adding the links of a page, or the entries of a sitemap, to a crawl."""

from collections import defaultdict

from django_browser_ops.crawling import scope
from django_browser_ops.crawling.copies import Kinship
from django_browser_ops.crawling.frontier import Frontier
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.models import CrawlPage
from django_browser_ops.models.crawl_states import Skip


def add_entries(frontier: Frontier, sitemap: CrawlPage, leads: Leads) -> None:
    for reason, urls in (*leads.left_alone.items(), (None, leads.pages)):
        frontier.add_found(urls, within=sitemap.scope, depth=0, refusal=reason)


def add_links(
    frontier: Frontier, page: CrawlPage, final: PageUrl, leads: Leads, kinship: Kinship
) -> None:
    """Add the links of a page that ended on ``final``, each in the scope that it is judged by."""
    is_nofollow = leads.is_nofollow and frontier.plan.robots
    is_a_copy, is_a_document = kinship != Kinship.NONE, scope.is_a_document(final)
    groups: dict[tuple[str, Skip | None], list[PageUrl]] = defaultdict(list)
    for reason, urls in leads.left_alone.items():
        groups[page.scope, reason] += urls
    for url in leads.pages:
        within = page.scope if is_a_document else scope.scope_of_link(url, page.scope)
        is_endless = is_a_copy and _leads_to_more_copies(page, final, url, kinship)
        refusal = Skip.NOFOLLOW if is_nofollow else Skip.REPEATED_PAGE if is_endless else None
        groups[within, refusal].append(url)
    for (within, refusal), urls in groups.items():
        frontier.add_found(
            urls, within=within, depth=page.depth + 1, refusal=refusal, is_from_a_copy=is_a_copy
        )


def _leads_to_more_copies(page: CrawlPage, final: PageUrl, link: PageUrl, kinship: Kinship) -> bool:
    """Return whether a link on a copy only passes on what made the copy.

    That is a parameter which the site ignores, or a path that grows. Other links are followed,
    since two versions of a manual may share their first page.
    """
    passes_on = kinship == Kinship.COPY and not final.parameters.isdisjoint(link.parameters)
    return passes_on or page.is_from_a_copy
