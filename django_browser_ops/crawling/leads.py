"""What an operation tells its crawl, beside its result."""

from dataclasses import dataclass, field

from django_browser_ops.crawling.likeness import Likeness
from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.values.validators import Validator


@dataclass(slots=True, kw_only=True)
class Leads:
    """What a visit found. It is empty for an operation that was lost or cancelled.

    What a later crawl needs in place of reading the page is kept by ``page_records``.

    Attributes:
        pages: The page's links, its next page, or the pages of a sitemap.
        left_alone: Those that it may not ask for, by the reason.
        sitemaps: The entries of an index of sitemaps.
        is_sitemap: Whether a start that was opened as a page is a sitemap, whose entries these are.
        is_mislabelled: Whether it is one that came as HTML, and has to be fetched as a file.
        has_button: Whether the page has to be opened again, for clicks that show further items.
        turns: How many further pages such clicks have shown.
        limit: The name of the limit that cut those lists short, or empty.
        likeness: What tells whether another URL shows the same page.
        robots_text: The text of a robots.txt.
        agent: The user agent that asked for it.
        retry_after: The answer's ``Retry-After`` header.
        sample: The shape of a page that was read both ways, and whether the readings were alike.
        was_postponed: Whether the host's turn had passed, so that nothing was sent.
        detour: The origin that it redirects to, if that origin's robots.txt has yet to be read.
        is_nofollow: Whether the page asks that its links not be followed.
        refusal: Why its URL, or one that it was redirected to, was not asked for.
        validators: One for each response that the page was made from, or none if one has none.
        is_unchanged: Whether the site has confirmed an earlier version, whose leads these are.
        digest: A digest of the result's text or data.
        final_url: The result's ``final_url``, if that is not the page's URL.
    """

    pages: list[PageUrl] = field(default_factory=list)
    left_alone: dict[Skip, list[PageUrl]] = field(default_factory=dict)
    sitemaps: list[PageUrl] = field(default_factory=list)
    is_sitemap: bool = False
    is_mislabelled: bool = False
    has_button: bool = False
    turns: int = 0
    limit: str = ""
    likeness: Likeness | None = None
    robots_text: str = ""
    agent: str = ""
    retry_after: str = ""
    sample: tuple[str, bool] | None = None
    was_postponed: bool = False
    detour: str = ""
    is_nofollow: bool = False
    refusal: Skip | None = None
    validators: list[Validator] = field(default_factory=list)
    is_unchanged: bool = False
    digest: str = ""
    final_url: str = ""
