"""``/v2/map``: the URLs that a short crawl finds, whether or not it gets to read them."""

from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote, urlsplit

from django_browser_ops.api import cancel_crawl, crawl
from django_browser_ops.db.batches import rows_in_batches
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.http_api.firecrawl.endpoints import Call, Failed, waits
from django_browser_ops.http_api.firecrawl.options import page_url
from django_browser_ops.http_api.firecrawl.scrape_options import MAX_TIMEOUT_MILLISECONDS
from django_browser_ops.http_api.firecrawl.starting import MAX_LIMIT, take_sitemap
from django_browser_ops.models import Crawl
from django_browser_ops.models.crawl_states import FINAL, READ, CrawlState, PageState, Role, Skip
from django_browser_ops.models.stored_result import decompress

DEFAULT_LIMIT = 5_000
DEFAULT_MILLISECONDS = 20_000
MAX_SEARCH_WORDS = 20

_UNFINISHED = (PageState.WAITING, PageState.RUNNING)
_RESULT = "operation__stored_result__compressed"


def map_site(call: Call) -> dict[str, Any]:
    options = call.options()
    url = page_url(options.raw("url"))
    limit = options.count("limit", 1, MAX_LIMIT) or DEFAULT_LIMIT
    timeout = options.number("timeout", 1, MAX_TIMEOUT_MILLISECONDS) or DEFAULT_MILLISECONDS
    if len(words := options.take("search", str, "").casefold().split()) > MAX_SEARCH_WORDS:
        options.refuse("search", f"It may have at most {MAX_SEARCH_WORDS} words.")
    drops_queries = options.take("ignoreQueryParameters", bool, True)
    is_wide = options.take("includeSubdomains", bool, True) and urlsplit(url).path == "/"
    plan = take_sitemap(options, "domain" if is_wide else "site")
    options.ignore({"ignoreCache": (False, True), "location": ({},)})
    options.finish()

    job = crawl(**call.owner, **plan, url=url, render="auto", max_pages=MAX_LIMIT, retries=0)
    try:
        is_whole = _explore(job, timeout / 1000, enough=MAX_LIMIT if words else limit)
    finally:
        job = cancel_crawl(job.pk, actor_id=call.actor_id)
    _check_start(job)
    links = _links(job, drops_queries=drops_queries)
    if words:
        hits = [(sum(word in _text_of(link) for word in words), link) for link in links]
        links = [link for count, link in sorted(hits, key=lambda hit: -hit[0]) if count]
    warning = "The time was up before every page was read, so URLs may be missing."
    return {"id": str(job.pk), "links": links[:limit]} | ({} if is_whole else {"warning": warning})


def _explore(job: Crawl, seconds: float, *, enough: int) -> bool:
    """Wait until the crawl will find no more that is wanted, and return whether that came."""
    for span in waits(seconds, longest=0.5):
        with suppress(TimeoutError):
            job.wait(span)
        if job.state != CrawlState.RUNNING or _has_found(job, enough):
            return True
    return False


@borrowed_connections()
def _has_found(job: Crawl, enough: int) -> bool:
    unfinished = job.pages.filter(state__in=_UNFINISHED)
    if unfinished.filter(is_start=True).exists():
        return False
    sitemaps_to_come = job.sites.exclude(sitemap_scope=""), unfinished.filter(role=Role.SITEMAP)
    if not (job.plan.follow or any(rows.exists() for rows in sitemaps_to_come)):
        return True
    # URLs with a query may count as one, so they are not relied on to fill the limit.
    known = job.pages.filter(role=Role.PAGE, state__in=[*_UNFINISHED, *READ])
    return job.page_count >= enough and known.exclude(url__contains="?").count() >= enough


def _check_start(job: Crawl) -> None:
    """Raise if nothing was found because the start could not be read."""
    start = job.pages.filter(is_start=True).first()
    if start is None or job.page_count > 1 or start.state in READ:
        return
    if start.state in FINAL and (result := start.operation and start.operation.result):
        assert result.error is not None
        raise Failed.of_result(result.error)
    if start.reason == Skip.CANCELLED:
        raise Failed(HTTPStatus.REQUEST_TIMEOUT, "MAP_TIMEOUT", "The page was not read in time.")
    if start.state == PageState.SKIPPED:
        message = f"The page was skipped because {Skip(start.reason).label}."
        raise Failed(HTTPStatus.FORBIDDEN, NotAuthorized.code, message)


def _links(job: Crawl, *, drops_queries: bool) -> list[dict[str, str]]:
    pages = job.pages.filter(role=Role.PAGE)
    found = pages.filter(state__in=READ) | pages.filter(reason=Skip.CANCELLED)
    links: dict[str, dict[str, str]] = {}
    for url, state, stored in rows_in_batches(found, "url", "state", _RESULT):
        page = (decompress(stored).data or {}) if state in READ else {}
        about = {
            "title": page.get("title"),
            "description": page.get("metadata", {}).get("description"),
        }
        link = {"url": url} | {name: text for name, text in about.items() if text}
        links.setdefault(url.partition("?")[0] if drops_queries else url, link)
    return list(links.values())


def _text_of(link: dict[str, str]) -> str:
    return unquote(" ".join(link.values())).casefold()
