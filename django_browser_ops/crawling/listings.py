"""A crawl's part in turning the pages of a listing by its button. ``engine.turning`` clicks it.

Writes can be blocked only in a tab that was prepared before the page loaded, which ordinary pages
should not pay for. So a page that is found to have such a button is opened a second time.
"""

from dataclasses import replace

from django_browser_ops.models import CrawlPage
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.values.action import Action
from django_browser_ops.values.request import Request

OWN_STEPS = 4
"""Opening the page, the added step, reading it, and turning."""


def request_to_turn(request: Request) -> Request:
    """Return a request with one more step. Any step takes a browser, and blocks its writes."""
    return replace(request, steps=(*request.steps, Action("wait", "body", optional=True)))


def room_for_turns(page: CrawlPage) -> tuple[int, Skip]:
    """Return how often a page may be turned, and the limit that says so."""
    crawl, plan = page.crawl, page.crawl.plan
    limits = [(max(plan.max_pages - crawl.page_count, 0), Skip.MAX_PAGES)]
    if plan.max_depth is not None:
        limits.append((max(plan.max_depth - page.depth, 0), Skip.MAX_DEPTH))
    return min(limits)
