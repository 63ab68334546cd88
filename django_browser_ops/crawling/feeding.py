"""Turning a small window of a crawl's frontier into operations, and ending the crawl.

The window is small so that the actor's other operations never wait behind a whole site.
"""

import json
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from django_browser_ops.crawling import detours, pace, robots
from django_browser_ops.crawling.frontier import Frontier
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.page_urls import PageUrl, page_urls
from django_browser_ops.crawling.settling import ask_for_sitemaps, settle
from django_browser_ops.db.prepared import Parameter, Prepared
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.lifecycle.reserve import reserve
from django_browser_ops.models import CrawlPage, CrawlSite, Operation
from django_browser_ops.models.crawl_states import CrawlState, PageState, Robots, Role, Skip
from django_browser_ops.models.states import State
from django_browser_ops.values.request import Request

WINDOW = 5
"""The most operations that a crawl has waiting for a worker. It adds more once half are gone."""
_SITES_AT_A_TIME = 20
_PAGES_AT_A_TIME = 50
_FULL_BACKLOG_PAUSE = timedelta(seconds=5)


@Prepared
def _running(crawl_id: Parameter) -> QuerySet[Any, Any]:
    pages = CrawlPage.objects.filter(state=PageState.RUNNING, crawl_id=crawl_id)
    return pages.values_list("pk", "site_id", "operation__state", "operation__outcome")


def feed(frontier: Frontier) -> None:
    """Reserve operations for the pages whose turn has come, and set when to look again."""
    crawl = frontier.crawl
    running, unstarted = _settle_lost(frontier)
    room = WINDOW - len(unstarted)
    if room <= WINDOW // 2:
        crawl.due_at = None  # Storing the result of any of them feeds the crawl again.
        return
    frontier.save()
    due = crawl.sites.filter(due_at__lte=frontier.now).order_by("due_at")
    for site in map(frontier.track, due[:_SITES_AT_A_TIME]):
        reserved = _serve(frontier, site, room, has_unstarted=site.pk in unstarted)
        running += reserved
        if not (room := room - reserved):
            crawl.due_at = None
            return
    frontier.save()
    crawl.due_at = crawl.sites.aggregate(first=Min("due_at"))["first"]
    if crawl.due_at is None and not running:
        end(frontier, CrawlState.FINISHED)


def end(frontier: Frontier, state: CrawlState) -> None:
    crawl = frontier.crawl
    crawl.state, crawl.finished_at = state, timezone.now()
    crawl.due_at, crawl.wrap_up_at = None, frontier.now
    if Skip.MAX_DEPTH in crawl.limits and not crawl.pages.filter(reason=Skip.MAX_DEPTH).exists():
        # A shorter way was found to each page that had seemed too deep.
        crawl.limits = [name for name in crawl.limits if name != Skip.MAX_DEPTH]


def _settle_lost(frontier: Frontier) -> tuple[int, list[int]]:
    """Settle the pages whose operations were fenced or cancelled, and so told the crawl nothing.

    Returns how many are still running, and the site of each that no worker has started.
    """
    running, unstarted = 0, []
    for pk, site_id, state, outcome in _running.all(crawl_id=frontier.crawl.pk):
        if outcome == "":
            running += 1
            unstarted += [site_id] * (state == State.RESERVED)
            continue
        page = CrawlPage.objects.select_related("operation").get(pk=pk)
        if page.operation and (result := page.operation.result):
            settle(frontier, page, result, Leads())
        else:  # Somebody deleted the operation.
            frontier.update(page, state=PageState.WAITING)
            frontier.wake(frontier.site_of(page))
    return running, unstarted


def _serve(frontier: Frontier, site: CrawlSite, room: int, *, has_unstarted: bool) -> int:
    """Reserve up to ``room`` operations for a site's pages, and return how many."""
    now, delay = frontier.now, robots.delay_of(site, frontier.plan)
    site.due_at = None
    if delay and has_unstarted:
        return 0  # That operation wakes the site when it takes its turn.
    waiting = _waiting_pages(frontier, site)
    ready = waiting.filter(Q(retry_at=None) | Q(retry_at__lte=now)).order_by("pk")
    reserved = looked_at = 0
    while reserved < room and looked_at < _PAGES_AT_A_TIME:
        if not (pages := list(ready[: 1 if delay else room - reserved])):
            if retry_at := waiting.aggregate(first=Min("retry_at"))["first"]:
                frontier.wake(site, retry_at)
            return reserved
        looked_at += len(pages)
        if not (pages := [page for page in pages if _needs_operation(frontier, site, page)]):
            continue
        if free_at := pace.reserve_turn(site.host, delay, now):
            site.due_at = free_at
            return reserved
        try:
            for page in pages:
                _reserve(frontier, page)
                reserved += 1
        except BudgetExhausted:
            site.due_at = now + _FULL_BACKLOG_PAUSE
            return reserved
        if delay:
            site.due_at = None
            return reserved
    site.due_at = now
    return reserved


def _waiting_pages(frontier: Frontier, site: CrawlSite) -> QuerySet[CrawlPage]:
    """Return a site's waiting pages. Its robots.txt comes first, and alone."""
    crawl = frontier.crawl
    if frontier.plan.robots or site.sitemap_scope:
        has_expired = site.robots_expire_at is not None and site.robots_expire_at <= frontier.now
        url = PageUrl.of(f"{site.origin}/robots.txt")
        key = url.key(Role.ROBOTS)
        if site.robots == Robots.NOT_ASKED or has_expired:
            new = {"url": url.href, "site": site, "role": Role.ROBOTS, "operation": None}
            anew = {"state": PageState.WAITING, "failures": 0}
            crawl.pages.update_or_create(key=key, defaults=new | anew)
            site.robots, site.robots_expire_at = Robots.ASKED, None
        if site.robots == Robots.ASKED:
            return crawl.pages.filter(key=key, state=PageState.WAITING)
    if within := site.sitemap_scope:
        site.sitemap_scope = ""
        sitemaps = page_urls(robots.sitemaps_of(site), base=site.origin)
        frontier.add_found(sitemaps, within=within, depth=0, role=Role.SITEMAP)
    return CrawlPage.objects.filter(site=site, state=PageState.WAITING)


def _needs_operation(frontier: Frontier, site: CrawlSite, page: CrawlPage) -> bool:
    """Return whether a page must be fetched. If not, it is skipped or given an earlier result."""
    if page.role == Role.SITEMAP and Skip.MAX_PAGES in frontier.crawl.limits:
        frontier.skip(page, Skip.MAX_PAGES)
    elif page.role != Role.PAGE:
        return True
    elif reason := robots.reason_to_skip(site, page.url, frontier.plan):
        frontier.skip(page, reason)
        ask_for_sitemaps(frontier, page, PageUrl.of(page.url))
    else:
        return not (detours.holds_back(frontier, page) or _reuse(frontier, page))
    return False


def _reuse(frontier: Frontier, page: CrawlPage) -> bool:
    """Settle a page with a result that is within ``max_age``, and return whether there was one."""
    plan = frontier.plan
    if plan.max_age is None:
        return False
    fresh = frontier.earlier_results.fresh(_request(frontier, page), plan.max_age)
    if fresh is None or (result := fresh.result) is None:
        return False
    leads = Leads()
    if plan.follow:  # A result may lack links, so it will do only if a like crawl recorded them.
        earlier = fresh.crawl_pages.filter(state=PageState.OK)
        records = earlier.values_list("crawl__plan_json", "links", "fingerprint")[:10]
        alike = [each for each in records if json.loads(each[0]).get("follow") == plan.follow]
        if not alike:
            return False
        _, links, leads.fingerprint = alike[0]
        leads.is_nofollow = links.startswith(Skip.NOFOLLOW)
        leads.pages = [PageUrl.of(url) for url in links.removeprefix(Skip.NOFOLLOW).split()]
    frontier.update(page, operation_id=fresh.pk)
    settle(frontier, page, result, leads)
    return True


def _reserve(frontier: Frontier, page: CrawlPage) -> None:
    crawl = frontier.crawl
    operation = reserve(
        _request(frontier, page),
        actor_id=crawl.actor_id,
        run_id=crawl.run_id,
        rerun_of=Operation(pk=page.operation_id) if page.operation_id else None,
        crawl_id=crawl.pk,
        cause=f"Asked for by watch {crawl.watch_id}" if crawl.watch_id else f"Asked for by {crawl}",
    )
    frontier.update(page, state=PageState.RUNNING, operation_id=operation.pk)
    crawl.served_at = frontier.now


def _request(frontier: Frontier, page: CrawlPage) -> Request:
    template = frontier.crawl.request
    if page.role == Role.PAGE:
        return replace(template, url=page.url)
    shared: dict[str, Any] = {"budget": template.budget, "pool": template.pool}
    return Request(kind=page.role, url=page.url, render="never", **shared)
