"""Which of the URLs that a crawl finds belong to it.

A scope is a host and a folder, such as ``example.com/docs/``. A page passes its own to its links.
"""

import re
from collections import Counter
from fnmatch import fnmatchcase
from urllib.parse import unquote

from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.values.crawl_plan import CrawlPlan

MAX_SEGMENTS = 30
MAX_REPEATS = 3
"""How often a word may be a segment of one path. More is a relative link that never ends."""

_NOT_A_PAGE = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|psd|mp[34]|m4[av]|wav|ogg|flac|avi|mov|mkv|webm"
    r"|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|exe|msi|dmg|iso|deb|rpm|apk|whl|jar|epub|docx?|xlsx?|pptx?"
    r"|od[pst]|css|woff2?|ttf|otf)$",
    re.IGNORECASE,
)
_SITEMAP = re.compile(r"sitemap[^/]*\.(xml|gz|txt)$", re.IGNORECASE)


def is_a_sitemap(start: PageUrl, plan: CrawlPlan) -> bool:
    """Return whether a URL that the caller gave is a sitemap, and not a page."""
    if plan.sitemap and start.path.endswith((".xml", ".xml.gz")):
        return True
    return (plan.sitemap or plan.follow == "site") and bool(_SITEMAP.search(start.path))


def scope_of_start(start: PageUrl, plan: CrawlPlan) -> str:
    return f"{start.host}/" if plan.follow == "next" or is_a_sitemap(start, plan) else start.folder


def scope_after_redirect(start: PageUrl, final: PageUrl, plan: CrawlPlan) -> str:
    """Return the scope of a start, which moves with it to another host or folder."""
    moved = start._replace(host=final.host)
    scope = scope_of_start(moved, plan)
    stays = _is_within(final, scope) and final.path != f"{start.path}/"
    return scope if stays else scope_of_start(final, plan)


def reason_to_skip(url: PageUrl, scope: str, plan: CrawlPlan) -> Skip | None:
    """Return why a link, a sitemap's entry or a redirect's target is not a page of the crawl."""
    if not _is_within(url, scope):
        return Skip.OUTSIDE_FOLDER if scope.startswith(f"{url.host}/") else Skip.OTHER_SITE
    if matches(url, plan.exclude):
        return Skip.EXCLUDED
    if plan.include and not matches(url, plan.include):
        return Skip.NOT_INCLUDED
    if _NOT_A_PAGE.search(url.path):
        return Skip.NOT_A_PAGE
    return Skip.ENDLESS_PATH if _is_endless(url.path) else None


def _is_within(url: PageUrl, scope: str) -> bool:
    return f"{url.host}{url.path}/".startswith(scope)


def matches(url: PageUrl, globs: tuple[str, ...]) -> bool:
    """Return whether a URL's path and query match one of the globs."""
    spellings = {url.path + url.query, unquote(url.path + url.query)}
    return any(fnmatchcase(spelling, glob) for glob in globs for spelling in spellings)


def _is_endless(path: str) -> bool:
    segments = path.split("/")
    words = Counter(each for each in segments if each and not each.isdigit())
    return len(segments) > MAX_SEGMENTS or max(words.values(), default=0) > MAX_REPEATS
