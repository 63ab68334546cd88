"""Whether a crawl has read every page in its scope."""

from django.db.models import Exists, OuterRef, Q

from django_browser_ops.models.crawl_states import FAILED, CrawlState, Limit, PageState, Role, Skip
from django_browser_ops.models.frontier import CrawlPage


def is_complete() -> Q:
    """Return the condition on a crawl that ``Crawl.is_complete`` tests."""
    is_given_but_skipped = Q(state=PageState.SKIPPED, is_start=True) & ~Q(reason=Skip.DUPLICATE)
    unread = CrawlPage.objects.filter(
        Q(state__in=[*FAILED, PageState.TRUNCATED], role=Role.PAGE)
        | Q(state=PageState.SKIPPED, reason=Skip.ROBOTS_UNAVAILABLE)
        | is_given_but_skipped,
        crawl=OuterRef("pk"),
    )
    lost_no_page = Q(limits=[]) | Q(limits=[Limit.MAX_SKIPPED])
    return Q(lost_no_page, ~Exists(unread), state=CrawlState.FINISHED, page_count__gt=0)
