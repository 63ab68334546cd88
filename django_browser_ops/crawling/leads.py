"""What an operation tells its crawl, beside its result."""

from dataclasses import dataclass, field

from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.models.crawl_states import Skip


@dataclass(slots=True, kw_only=True)
class Leads:
    """What a visit found. It is empty for an operation that was lost or cancelled.

    Attributes:
        pages: The page's links, its next page, or the pages of a sitemap.
        sign_outs: The links that it leaves alone, because they would end the login's session.
        sitemaps: The entries of an index of sitemaps.
        limit: The name of the limit that cut those lists short, or empty.
        fingerprint: A digest of the page's path and text, if it has a query.
        robots_text: The text of a robots.txt.
        agent: The user agent that asked for it.
        retry_after: The answer's ``Retry-After`` header.
        sample: The shape of a page that was read both ways, and whether the readings were alike.
        was_postponed: Whether the host's turn had passed, so that nothing was sent.
        refusal: Why it was not followed to the URL that it was redirected to, if it was not.
    """

    pages: list[PageUrl] = field(default_factory=list)
    sign_outs: list[PageUrl] = field(default_factory=list)
    sitemaps: list[PageUrl] = field(default_factory=list)
    limit: str = ""
    fingerprint: str = ""
    robots_text: str = ""
    agent: str = ""
    retry_after: str = ""
    sample: tuple[str, bool] | None = None
    was_postponed: bool = False
    refusal: Skip | None = None
