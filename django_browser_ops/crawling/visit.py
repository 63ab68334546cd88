"""A crawl's part in one of its operations: the host's turn before it, and the links after it."""

import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import Any, NoReturn

import webencodings
from django.db.models import QuerySet

from django_browser_ops.backends import Session
from django_browser_ops.crawling import detours, pace, robots, scheduling
from django_browser_ops.crawling.feeding import feed
from django_browser_ops.crawling.frontier import open_frontier, site_by_id
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.link_rules import LinkRules
from django_browser_ops.crawling.nofollow import forbids_following
from django_browser_ops.crawling.page_urls import PageUrl, page_urls, short_digest
from django_browser_ops.crawling.settling import settle
from django_browser_ops.crawling.shapes import ShapeSampler
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.prepared import Parameter, Prepared
from django_browser_ops.db.transactions import short_transaction
from django_browser_ops.errors import Cancelled, LoginRequired, NavigationFailed, NotAuthorized
from django_browser_ops.models import Crawl, CrawlPage, Operation
from django_browser_ops.models.crawl_states import CrawlState, PageState, Role, Skip
from django_browser_ops.models.frontier import MAX_ORIGIN_LENGTH
from django_browser_ops.reading.links import all_links
from django_browser_ops.reading.next_page import next_page
from django_browser_ops.reading.sign_in import is_for_signing_in
from django_browser_ops.reading.sitemaps import MAX_SITEMAP_BYTES, read_sitemap
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result import Result
from django_browser_ops.values.text import storable
from django_browser_ops.values.user_agent import USER_AGENT

MAX_LINKS = 50_000
"""How many of one page's links are followed."""


@Prepared
def _running_page(operation_id: Parameter) -> QuerySet[CrawlPage]:
    # The state is compared in Python, so that no planner prefers its index to the operation's.
    return CrawlPage.objects.filter(operation_id=operation_id).order_by("pk")[:1]


@Prepared
def _crawl(pk: Parameter) -> QuerySet[Crawl]:
    return Crawl.objects.filter(pk=pk)


@borrowed_connections()
def visit_of(operation: Operation) -> "PageVisit | None":
    """Return the visit that an operation makes for a crawl, if it makes one."""
    if operation.crawl_id is None or not (page := _running_page.first(operation_id=operation.pk)):
        return None
    page.crawl, page.site = _crawl.first(pk=page.crawl_id), site_by_id.first(pk=page.site_id)
    return PageVisit(page)


class PageVisit:
    """Accompanies the operation of one page, a robots.txt or a sitemap. See ``records.Visit``."""

    def __init__(self, page: CrawlPage) -> None:
        assert page.site is not None
        self._page, self._site, self._plan = page, page.site, page.crawl.plan
        self._leads = Leads()
        self.sampler = ShapeSampler(page, self._note_sample)
        obeys_robots = page.role == Role.PAGE and self._plan.robots
        self._known_sites = detours.known_sites(page) if obeys_robots else {}
        is_robots = page.role == Role.ROBOTS
        self.max_file_bytes = robots.MAX_ROBOTS_BYTES if is_robots else MAX_SITEMAP_BYTES

    def check(self, operation: LeasedOperation) -> None:
        self._operation = operation
        self._rules = LinkRules(self._plan, operation.context, self._page.crawl.request.login)
        if self._page.role == Role.PAGE:
            self._rules.check_plan()
            self._check_rules(self._page.url)
            operation.page_checks.append(self._check_rules)

    def take_turn(self, operation: LeasedOperation) -> None:
        self._leads.agent = operation.context.user_agent or USER_AGENT
        if self._page.role == Role.PAGE and self._plan.robots:
            if failure := robots.failure_of(self._site):
                raise failure
            operation.page_checks.append(self._check_redirect)
        if self._page.crawl.state != CrawlState.RUNNING:
            raise Cancelled("The crawl was cancelled.")
        if (seconds := self._seconds_to_turn()) is None:
            self._leads.was_postponed = True
            raise Cancelled(f"It is not {self._site.host}'s turn. The crawl asks again later.")
        time.sleep(seconds)

    def survey(self, session: Session, read: Callable[[], Snapshot]) -> None:
        self._leads.retry_after = session.retry_after
        if self._page.role != Role.PAGE or not self._plan.follow:
            return
        if (session.http_status or 0) >= 400:
            return
        page = read()
        self._leads.is_nofollow = forbids_following(page, session.robots_tags, self._leads.agent)
        if self._plan.follow == "site":
            found = all_links(page)
        else:
            found = list(filter(None, [next_page(page)]))
        self._note_pages(found[:MAX_LINKS], page)
        self._leads.limit = "max_links" if len(found) > MAX_LINKS else ""
        if (url := PageUrl.of(session.url)).query:
            self._leads.fingerprint = short_digest(f"{url.plain_path} {page.text(page.root)}")

    def read_file(self, body: bytes, *, url: str, is_cut: bool) -> dict[str, Any]:
        leads = self._leads
        if self._page.role == Role.ROBOTS:
            text = storable(webencodings.decode(body, "utf-8")[0])
            # Half a rule could allow or forbid more than the whole one.
            whole_lines = text.rpartition("\n")[0] if is_cut else text
            leads.robots_text = self._operation.redactor.text(whole_lines)
            return {"bytes": len(body)}
        sitemap = read_sitemap(body, url=url)
        self._note_pages(sitemap.pages, None)
        leads.sitemaps = self._urls(sitemap.sitemaps)
        leads.limit = "sitemap_size" if is_cut or sitemap.is_cut else ""
        return {"pages": len(leads.pages), "sitemaps": len(leads.sitemaps)}

    def store(self, result: Result) -> None:
        with open_frontier(self._page.crawl_id) as frontier:
            page = _running_page.first(operation_id=result.operation_id)
            if frontier is None or page is None or page.state != PageState.RUNNING:
                return
            if frontier.crawl.state == CrawlState.RUNNING:
                settle(frontier, page, result, self._leads)
                feed(frontier)
                scheduling.prompt_on_commit(frontier.crawl)

    @borrowed_connections()
    def _seconds_to_turn(self) -> float | None:
        host = self._site.host
        if not (delay := robots.delay_of(self._site, self._plan)):
            return None if pace.paused_until(host, database_now()) else 0
        with short_transaction(), open_frontier(self._page.crawl_id) as frontier:
            if frontier is None or not (start := pace.start_turn(host, delay, frontier.now)):
                return None
            crawl, next_turn = frontier.crawl, start + timedelta(seconds=delay)
            if crawl.state == CrawlState.RUNNING:
                frontier.wake(frontier.site_of(self._page), next_turn)
                crawl.due_at = min(crawl.due_at or next_turn, next_turn)
                scheduling.prompt_on_commit(crawl)
        return (start - frontier.now).total_seconds()

    def _check_redirect(self, url: str) -> None:
        origin = PageUrl.of(url).origin
        if site := self._known_sites.get(origin):
            if reason := robots.reason_to_skip(site, url, self._plan):
                self._refuse(url, reason, "The page redirects to a URL that robots.txt disallows.")
            if failure := robots.failure_of(site):
                raise failure
        elif (login := self._operation.login) and login.is_at(url):
            return  # The login is renewed there, which is no part of the crawl.
        elif len(self._page.links.split()) >= detours.MAX_DETOURS:
            message = f"The page redirects through over {detours.MAX_DETOURS} other origins."
            raise NavigationFailed(message, retryable=False)
        elif len(origin) <= MAX_ORIGIN_LENGTH:  # No longer name can exist.
            self._leads.detour = origin
            raise Cancelled("The page redirects to another origin. Its robots.txt is read first.")

    def _note_pages(self, urls: Iterable[str], page: Snapshot | None) -> None:
        for reason, found in self._rules.sort(urls, page).items():
            if reason:
                self._leads.left_alone[reason] = self._urls(found)
            else:
                self._leads.pages = self._urls(found)

    def _check_rules(self, url: str) -> None:
        page = self._page
        if reason := self._rules.reason_to_stop(url, asked=page.url, is_given=page.is_start):
            self._refuse(url, reason, f"A URL was not asked for, because {reason.label}.")

    def _refuse(self, url: str, reason: Skip, message: str) -> NoReturn:
        login, asked = self._operation.login, self._page.url
        is_the_form = login.is_at(url) if login else is_for_signing_in(url)
        if is_the_form and url != asked and (login or not is_for_signing_in(asked)):
            raise LoginRequired("The page redirects to the form that signs in.")
        self._leads.refusal = reason
        raise NotAuthorized(message)

    def _note_sample(self, sample: tuple[str, bool]) -> None:
        self._leads.sample = sample

    def _urls(self, found: Iterable[str]) -> list[PageUrl]:
        return page_urls(map(self._operation.redactor.text, found))
