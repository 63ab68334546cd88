"""A crawl's frontier: the table of every URL that it has met, and what it decided about each."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import Manager, Model, QuerySet

from django_browser_ops.crawling import robots, scope
from django_browser_ops.crawling.comparing import EarlierPages
from django_browser_ops.crawling.copies import ReadPages
from django_browser_ops.crawling.page_urls import PageUrl, short_digest
from django_browser_ops.crawling.recent_pages import RecentPages
from django_browser_ops.db.batches import batches
from django_browser_ops.db.bulk import update_rows
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.transactions import lock
from django_browser_ops.models import Crawl, CrawlPage, CrawlSite
from django_browser_ops.models.crawl_states import Limit, PageState, Role, Skip
from django_browser_ops.models.frontier import MAX_ORIGIN_LENGTH
from django_browser_ops.scrubbing.redaction import REDACTED

MAX_SKIPPED = 10_000
"""How many of the skipped URLs that a crawl finds are kept on record."""
MAX_SITEMAPS = 1_000
MAX_SITEMAP_DEPTH = 5
LIMITS = (
    Skip.MAX_PAGES,
    Skip.MAX_DEPTH,
    Skip.MAX_SITEMAPS,
    Skip.ENDLESS_PATH,
    Skip.REPEATED_PAGE,
    Skip.TOO_LONG,
    Skip.NEEDS_BROWSER,
    Skip.ROBOTS_UNAVAILABLE,
)
"""The reasons to skip a URL that leave a crawl incomplete."""


class Verdict(NamedTuple):
    """Why a URL that the crawl has met was skipped, if it was, and by which way it was found."""

    reason: str
    scope: str
    depth: int

    def is_overturned(self, within: str, depth: int) -> bool:
        """Return whether it is judged again when it is found by this way.

        Pages end in any order, so a shorter way to it may be found later.
        """
        is_nearer = self.reason == Skip.MAX_DEPTH and depth < self.depth
        is_foreign = self.reason in (Skip.OTHER_SITE, Skip.OUTSIDE_FOLDER) and self.scope != within
        return is_nearer or is_foreign or self.reason in (Skip.NOFOLLOW, Skip.REPEATED_PAGE)


def known_keys(crawl_id: UUID, keys: Iterable[str]) -> dict[str, Verdict]:
    """Return what a crawl has decided about those of the keys that it has met. It needs no lock."""
    pages = CrawlPage.objects.filter(crawl_id=crawl_id).values_list("key", *Verdict._fields)
    rows = (row for batch in batches(keys) for row in pages.filter(key__in=batch))
    return {key: Verdict(*rest) for key, *rest in rows}


@contextmanager
def open_frontier(crawl_id: UUID, *, skip_locked: bool = False) -> Iterator["Frontier | None"]:
    """Lock a crawl, within a transaction, and save what this block changes of it and its sites."""
    if (crawl := lock(Crawl.objects.filter(pk=crawl_id), skip_locked=skip_locked)) is None:
        yield None
        return
    yield (frontier := Frontier(crawl))
    frontier.save()


class Frontier:
    """The pages and sites of a locked crawl. Changes to it and its sites last once it is saved."""

    def __init__(self, crawl: Crawl) -> None:
        self.crawl = crawl
        self.plan = crawl.plan
        self.now = database_now()
        self.recent_pages = RecentPages(crawl)
        self.earlier_pages = EarlierPages(crawl)
        self.read_pages = ReadPages(crawl)
        self.known: dict[str, Verdict] = {}
        """The keys that are known to have a row."""
        self._updates: dict[int, dict[str, Any]] = {}
        self._sites: dict[str, CrawlSite] = {}
        self._as_saved: dict[Model, dict[str, Any]] = {crawl: _values_of(crawl)}

    @property
    def pages(self) -> "Manager[CrawlPage]":
        """The crawl's pages, with every update so far written."""
        self.write_pages()
        return self.crawl.pages

    def save(self) -> None:
        self.write_pages()
        self.earlier_pages.save()
        changed: dict[type[Model], dict[Any, dict[str, Any]]] = {Crawl: {}, CrawlSite: {}}
        for row, saved in self._as_saved.items():
            values = _values_of(row)
            if changes := {name: value for name, value in values.items() if value != saved[name]}:
                changed[type(row)][row.pk] = changes
                saved.update(changes)
        for model, rows in changed.items():
            update_rows(model, rows)

    def with_sites(self, pages: QuerySet[CrawlPage]) -> list[CrawlPage]:
        """Return the pages of a query in the order found, with all that settling them needs."""
        found = sorted(pages, key=lambda page: page.pk)
        for site in CrawlSite.objects.filter(
            pk__in={page.site_id for page in found if page.site_id}
        ):
            self.track(site)
        self.earlier_pages.load(found)
        return found

    def site_of(self, page: CrawlPage) -> CrawlSite:
        known = (site for site in self._sites.values() if site.pk == page.site_id)
        return next(known, None) or self.track(CrawlSite.objects.get(pages=page))

    def site_at(self, origin: str) -> CrawlSite:
        return self._sites.get(origin) or self.track(
            CrawlSite.objects.get_or_create(crawl=self.crawl, origin=origin)[0]
        )

    def track(self, site: CrawlSite) -> CrawlSite:
        """Return the one instance of a site that this frontier changes and saves."""
        if site.origin not in self._sites:
            self._sites[site.origin] = site
            self._as_saved[site] = _values_of(site)
        return self._sites[site.origin]

    def wake(self, site: CrawlSite, at: datetime | None = None) -> None:
        """Have a site looked at for pages that are ready, now or no later than ``at``."""
        site.due_at = min(filter(None, [site.due_at, at or self.now]))

    def report_limit(self, name: str) -> None:
        if name not in self.crawl.limits:
            self.crawl.limits = [*self.crawl.limits, str(name)]

    def update(self, page: CrawlPage, **changes: Any) -> None:
        self._updates.setdefault(page.pk, {}).update(changes)
        for name, value in changes.items():
            setattr(page, name, value)

    def skip(self, page: CrawlPage, reason: Skip) -> None:
        """Give up a page that had been taken on. It no longer counts toward ``max_pages``."""
        self.update(page, state=PageState.SKIPPED, reason=reason, fingerprint="")
        if reason in LIMITS:
            self.report_limit(reason)
        self.crawl.page_count -= page.role == Role.PAGE

    def add_starts(self, urls: Iterable[str]) -> None:
        """Add the URLs that the caller gave. Each is asked for as written, and merged with none."""

        def page_at(href: str) -> tuple[PageUrl, CrawlPage]:
            url = PageUrl.of(href)
            role = Role.SITEMAP if scope.is_a_sitemap(url, self.plan) else Role.PAGE
            within = scope.scope_of_start(url, self.plan)
            return url, CrawlPage(
                url=href, key=url.key(role), role=role, scope=within, is_start=True
            )

        for batch in batches(map(page_at, urls)):
            taken = self.pages.filter(key__in=[page.key for _, page in batch])
            holders = dict(taken.values_list("key", "url"))
            for _, page in batch:
                if holders.setdefault(page.key, page.url) != page.url:
                    page.key = short_digest(page.url)
            pages = {page.key: (url, page) for url, page in batch}
            keys = self._unknown(page.key for _, page in batch)
            self._insert(pages[key] for key in keys)

    def add_found(
        self,
        urls: Iterable[PageUrl],
        *,
        within: str,
        depth: int,
        role: Role = Role.PAGE,
        refusal: Skip | None = None,
        is_from_a_copy: bool = False,
    ) -> None:
        """Add the URLs that are new, each as waiting or as skipped.

        Args:
            urls: A page's links, or the entries of a sitemap.
            within: The scope of the page or sitemap that led to them.
            depth: Their depth.
            role: What they are fetched for.
            refusal: The reason to skip those that would otherwise be taken on.
            is_from_a_copy: Whether the page that led to them looked like another.
        """
        if role == Role.PAGE and self.plan.max_depth is not None and depth > self.plan.max_depth:
            refusal = Skip.MAX_DEPTH

        def judged(key: str, url: PageUrl) -> tuple[PageUrl, CrawlPage]:
            page = CrawlPage(url=url.href, key=key, role=role, scope=within, depth=depth)
            page.is_from_a_copy = is_from_a_copy
            if role == Role.PAGE:
                page.reason = self.reason_to_skip(url, within) or refusal or ""
            elif url.is_too_long:
                page.reason = Skip.TOO_LONG
            return url, page

        for batch in batches(urls):
            by_key: dict[str, PageUrl] = {}
            for url in batch:
                by_key.setdefault(url.key(role), url)
            self._insert(judged(key, by_key[key]) for key in self._unknown(by_key, within, depth))

    def reason_to_skip(self, url: PageUrl, within: str) -> Skip | None:
        if REDACTED in url.href:
            return Skip.HOLDS_A_SECRET
        if reason := scope.reason_to_skip(url, within, self.plan):
            return reason
        if url.route and self.crawl.request.render == "never":
            return Skip.NEEDS_BROWSER
        sent = url.href.removesuffix(url.route)
        return robots.reason_to_skip(self.site_at(url.origin), sent, self.plan)

    def _unknown(self, keys: Iterable[str], within: str = "", depth: int = 0) -> list[str]:
        """Return the keys that have no row, in order. One that is judged again loses its row."""
        known = self.known
        keys = [
            key
            for key in dict.fromkeys(keys)
            if key not in known or known[key].is_overturned(within, depth)
        ]
        found = known_keys(self.crawl.pk, keys)
        if overturned := [key for key in found if found[key].is_overturned(within, depth)]:
            stale = self.pages.filter(key__in=overturned, site=None, state=PageState.SKIPPED)
            for key in stale.values_list("key", flat=True):
                del found[key]
            self.crawl.skipped_count -= stale.delete()[0]
        known |= found
        return [key for key in keys if key not in found]

    def write_pages(self) -> None:
        update_rows(CrawlPage, self._updates)
        self._updates = {}

    def _insert(self, pages: Iterable[tuple[PageUrl, CrawlPage]]) -> None:
        crawl, rows = self.crawl, []
        for url, page in pages:
            page.crawl_id = crawl.pk
            page.reason = page.reason or self._limit_on(page, url) or ""
            if page.reason in LIMITS:
                self.report_limit(page.reason)
            if not page.reason:
                page.site = site = self.site_at(url.origin)
                self.wake(site)
                crawl.page_count += page.role == Role.PAGE
                crawl.sitemap_count += page.role == Role.SITEMAP
            elif page.is_start or crawl.skipped_count < MAX_SKIPPED:
                page.state = PageState.SKIPPED
                crawl.skipped_count += not page.is_start
            else:
                self.report_limit(Limit.MAX_SKIPPED)
                continue
            rows.append(page)
            self.known[page.key] = Verdict(page.reason, page.scope, page.depth)
        CrawlPage.objects.bulk_create(rows)

    def _limit_on(self, page: CrawlPage, url: PageUrl) -> Skip | None:
        if len(url.origin) > MAX_ORIGIN_LENGTH:  # No such name can exist.
            return Skip.OTHER_SITE
        if self.crawl.page_count >= self.plan.max_pages and page.role == Role.PAGE:
            return Skip.MAX_PAGES
        is_too_many = self.crawl.sitemap_count >= MAX_SITEMAPS or page.depth > MAX_SITEMAP_DEPTH
        return Skip.MAX_SITEMAPS if page.role == Role.SITEMAP and is_too_many else None


def _values_of(row: Model) -> dict[str, Any]:
    return {field.attname: getattr(row, field.attname) for field in row._meta.fields}
