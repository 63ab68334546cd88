"""The results within ``max_age`` that a crawl may use, each with the links that it led to."""

import json
from dataclasses import replace

from django_browser_ops.crawling import page_records
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.crawling.scope import is_crawlable
from django_browser_ops.models import Crawl, CrawlPage, EarlierResults, Operation
from django_browser_ops.models.crawl_states import PageState, Skip


class RecentPages(EarlierResults):
    """An actor's results that a crawl would have read itself."""

    def __init__(self, crawl: Crawl) -> None:
        super().__init__(actor_id=crawl.actor_id, run_id=crawl.run_id)
        self._plan, self._request = crawl.plan, crawl.request

    def find(self, page: CrawlPage) -> tuple[Operation, Leads] | None:
        """Return a page's recent operation and its leads, as this crawl would have sorted them."""
        plan = self._plan
        fresh = self.fresh(replace(self._request, url=page.url), plan.max_age)
        if fresh is None or fresh.result is None:
            return None
        earlier = fresh.crawl_pages.filter(state=PageState.OK)
        records = earlier.values_list("crawl__plan_json", "record")[:10]
        alike = [
            record for each, record in records if json.loads(each).get("follow") == plan.follow
        ]
        if plan.follow and not alike:
            return None  # A result may lack links, so it will do only if a like crawl has them.
        leads = page_records.restore(alike[0] if alike else None, Leads())
        if not (self._request.login and plan.reads_sitemaps):
            return fresh, leads
        # The other rules for links depend on nothing that two like contexts may differ in.
        assert self._context
        globs = tuple(self._context.logins[self._request.login].crawlable)
        final = PageUrl.of(fresh.result.final_url or page.url)
        if not (globs or plan.include) or not (page.is_start or is_crawlable(final, globs)):
            return None  # A new operation is refused, and says why.
        links = [*leads.pages, *leads.left_alone.pop(Skip.NOT_CRAWLABLE, ())]
        leads.pages = [url for url in links if is_crawlable(url, globs)]
        if others := [url for url in links if not is_crawlable(url, globs)]:
            leads.left_alone[Skip.NOT_CRAWLABLE] = others
        return fresh, leads
