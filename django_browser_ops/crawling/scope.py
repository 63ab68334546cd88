"""Which of the URLs that a crawl finds belong to it.

A scope is a host and a folder, such as ``example.com/docs/``. A page passes its own to its links.
"""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from urllib.parse import unquote

from django_browser_ops.crawling.page_urls import PageUrl, respelled, without_www
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.values.crawl_plan import CrawlPlan
from django_browser_ops.values.sites import is_public_suffix

MAX_SEGMENTS = 30
MAX_REPEATS = 3
"""How often a word may be a segment of one path. More is a relative link that never ends."""

_NOT_A_PAGE = re.compile(
    r"\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|psd|mp[34]|m4[av]|wav|ogg|flac|avi|mov|mkv|webm"
    r"|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|exe|msi|dmg|iso|deb|rpm|apk|whl|jar|epub|doc|ppt"
    r"|css|woff2?|ttf|otf)$",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(pdf|docx|xlsx?|pptx|od[pst])$", re.IGNORECASE)
_FILE_NAME = re.compile(r"\.[a-z]{2,5}$", re.IGNORECASE)
_SITEMAP = re.compile(r"sitemap[^/]*\.(xml|gz|txt)$", re.IGNORECASE)


def is_a_sitemap(start: PageUrl, plan: CrawlPlan) -> bool:
    """Return whether a URL that the caller gave is a sitemap, and not a page."""
    if plan.sitemap and start.path.endswith((".xml", ".xml.gz")):
        return True
    return plan.reads_sitemaps and bool(_SITEMAP.search(start.path))


def is_a_document(url: PageUrl) -> bool:
    """Return whether a URL has the name of a PDF or an office file."""
    return bool(_DOCUMENT.search(url.path))


def scope_of_start(start: PageUrl, plan: CrawlPlan) -> str:
    is_wide = plan.follow in ("next", "host", "domain") or is_a_sitemap(start, plan)
    return f"{start.host}/" if is_wide else start.folder


def scope_once_read(
    start: PageUrl, final: PageUrl, links: Iterable[PageUrl], plan: CrawlPlan
) -> str:
    """Return the scope of a start that has answered.

    It moves with a redirect to another host or folder. A start with no last slash is itself the
    folder if it links to pages under it.
    """
    if plan.follow != "domain" or not _is_on_site(final, f"{start.host}/", plan):
        start = start._replace(host=final.host)
    if reason_to_leave(final, scope_of_start(start, plan), plan) or final.path == f"{start.path}/":
        start = final
    if plan.follow == "site" and not (start.path.endswith("/") or _FILE_NAME.search(start.path)):
        own = scope_of_one(start)
        below = (url for url in (final, *links) if _is_within(url, own))
        if any(url.path.rstrip("/") != start.path and _is_a_web_page(url) for url in below):
            return own
    return scope_of_start(start, plan)


def scope_of_link(url: PageUrl, scope: str) -> str:
    """Return the scope that a page passes to a link. A document on its host gets its own."""
    is_elsewhere = is_a_document(url) and not _is_within(url, scope)
    return scope_of_one(url) if is_elsewhere and _is_on_host(url, scope) else scope


def scope_of_one(url: PageUrl) -> str:
    """Return the narrowest scope that holds a URL."""
    return f"{url.host}{url.plain_path}/"


def reason_to_leave(url: PageUrl, scope: str, plan: CrawlPlan) -> Skip | None:
    """Return why a URL lies outside a scope."""
    if not _is_on_site(url, scope, plan):
        return Skip.OTHER_SITE
    return None if _is_in_folder(url, scope) else Skip.OUTSIDE_FOLDER


def reason_to_skip(url: PageUrl, scope: str, plan: CrawlPlan) -> Skip | None:
    """Return why a link, a sitemap's entry or a redirect's target is not a page of the crawl."""
    if reason := reason_to_leave(url, scope, plan):
        # A glob such as "*.html" chooses among the folder's pages, and names no other folder.
        folders = tuple(glob for glob in plan.include if glob.startswith("/"))
        if reason == Skip.OTHER_SITE or not matches(url, folders):
            return reason
    if matches(url, plan.exclude):
        return Skip.EXCLUDED
    if plan.include and not matches(url, plan.include):
        return Skip.NOT_INCLUDED
    if _is_no_page(url):
        return Skip.NOT_A_PAGE
    if url.is_too_long:
        return Skip.TOO_LONG
    return Skip.ENDLESS_PATH if _is_endless(url.path) or _is_endless(url.route) else None


def is_crawlable(url: PageUrl, globs: tuple[str, ...]) -> bool:
    """Return whether a login's ``crawlable`` allows a URL. An empty one rules nothing out."""
    return not globs or matches(url, globs)


def matches(url: PageUrl, globs: tuple[str, ...]) -> bool:
    """Return whether a URL's path, query and route match one of the globs."""
    if not globs:
        return False
    written = url.path + url.query + url.route
    spellings = {respelled(written), unquote(written)}
    return any(fnmatchcase(each, respelled(glob)) for glob in globs for each in spellings)


def _is_within(url: PageUrl, scope: str) -> bool:
    return _is_on_host(url, scope) and _is_in_folder(url, scope)


def _is_in_folder(url: PageUrl, scope: str) -> bool:
    return f"{url.plain_path}/".startswith(respelled(scope[scope.index("/") :]))


def _is_on_host(url: PageUrl, scope: str) -> bool:
    return without_www(url.host) == without_www(scope.partition("/")[0])


def _is_on_site(url: PageUrl, scope: str, plan: CrawlPlan) -> bool:
    domain = without_www(scope.partition("/")[0])
    if plan.follow == "domain" and url.host.endswith(f".{domain}"):
        # The names under gov.uk or github.io belong to others.
        return _is_on_host(url, scope) or not is_public_suffix(domain.partition(":")[0])
    return _is_on_host(url, scope)


def _is_a_web_page(url: PageUrl) -> bool:
    return not (_is_no_page(url) or is_a_document(url))


def _is_no_page(url: PageUrl) -> bool:
    # Sphinx keeps the source of each page there, which would give every text twice.
    is_source = "/_sources/" in url.path and url.path.endswith(".txt")
    return is_source or bool(_NOT_A_PAGE.search(url.path))


def _is_endless(path: str) -> bool:
    segments = path.split("/")
    words = Counter(each for each in segments if each and not each.isdigit())
    return len(segments) > MAX_SEGMENTS or max(words.values(), default=0) > MAX_REPEATS
