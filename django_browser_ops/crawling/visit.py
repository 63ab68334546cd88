"""A crawl's part in one of its operations: the host's turn before it, and the links after it."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NoReturn
from uuid import UUID

from django_browser_ops.backends import Backend, Session
from django_browser_ops.crawling import (
    detours,
    listings,
    pace,
    page_records,
    revalidating,
    robots,
    robots_txt,
    scope,
)
from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.link_rules import LinkRules
from django_browser_ops.crawling.nofollow import forbids_following
from django_browser_ops.crawling.page_digests import likeness_of
from django_browser_ops.crawling.page_links import ways_on
from django_browser_ops.crawling.page_urls import PageUrl, page_urls, route_in
from django_browser_ops.crawling.revalidating import EarlierVersion
from django_browser_ops.crawling.shapes import ShapeSampler
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.engine.turns import TurningRules, Turns
from django_browser_ops.errors import (
    Cancelled,
    LoginRequired,
    NavigationFailed,
    NotAuthorized,
    UnsupportedContent,
)
from django_browser_ops.models import Crawl, CrawlPage, CrawlSite, Operation
from django_browser_ops.models.crawl_states import CrawlState, Limit, Role, Skip
from django_browser_ops.models.frontier import MAX_ORIGIN_LENGTH
from django_browser_ops.models.states import Lane
from django_browser_ops.reading.obstacles import is_empty
from django_browser_ops.reading.sign_in import is_for_signing_in
from django_browser_ops.reading.sitemaps import (
    MAX_SITEMAP_BYTES,
    Sitemap,
    is_sitemap_as_html,
    read_sitemap,
    sitemap_in,
)
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.context_digest import context_digest
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode
from django_browser_ops.values.user_agent import USER_AGENT
from django_browser_ops.values.validators import Validator

MAX_LINKS = 50_000
"""How many of one page's links are followed."""
LATENESS = 0.25
"""The part of its delay by which a request may miss its turn, and still be sent."""


def visits_of(operations: Sequence[Operation]) -> dict[UUID, "PageVisit"]:
    """Return the visits that newly leased operations make for their crawls, by operation."""
    if not (by_id := {each.pk: each for each in operations if each.crawl_id}):
        return {}
    # A later crawl with max_age may name the same operation, but only once that has ended.
    pages = list(CrawlPage.objects.filter(operation__in=by_id))
    crawls = Crawl.objects.in_bulk({page.crawl_id for page in pages})
    sites = CrawlSite.objects.in_bulk({page.site_id for page in pages})
    first_sites = {
        pk: list(crawl.sites.order_by("pk")[: detours.FIRST_SITES]) if crawl.plan.robots else []
        for pk, crawl in crawls.items()
    }
    asking = {pk for pk, each in by_id.items() if each.kind == revalidating.KIND}
    earlier = revalidating.earlier_versions([page for page in pages if page.operation_id in asking])
    now, visits = database_now(), {}
    for page in pages:
        if page.operation_id and page.crawl_id in crawls and page.site_id in sites:
            page.crawl, page.site = crawls[page.crawl_id], sites[page.site_id]
            visits[page.operation_id] = PageVisit(page, first_sites[page.crawl_id], now)
            visits[page.operation_id].earlier = earlier.get((page.crawl_id, page.key))
    # A fetch is sent at once, so all can take their hosts' turns together.
    paced = [visit for pk, visit in visits.items() if by_id[pk].lane == Lane.FETCH and visit.pace]
    if wanted := [visit.pace for visit in paced if visit.pace]:
        for visit, start in zip(paced, pace.start_turns(wanted), strict=True):
            visit.turn_at = start
    return visits


class PageVisit:
    """Accompanies the operation of one page, a robots.txt or a sitemap. See ``records.Visit``.

    Attributes:
        leads: What it has found, which is stored with the result.
        pace: The host and the delay, if it has to take a turn.
        turn_at: When the turn that it has taken comes, on ``time.monotonic``.
        earlier: The page's earlier version, if the operation only asks whether that holds.
    """

    def __init__(self, page: CrawlPage, first_sites: list[CrawlSite], now: datetime) -> None:
        assert page.site is not None
        self._page, self._site, self._plan = page, page.site, page.crawl.plan
        self.leads = Leads()
        self.sampler = ShapeSampler(page, self._note_sample)
        self._is_paused = bool(page.site.paused_until and page.site.paused_until > now)
        delay = robots.delay_of(page.site, self._plan)
        self.pace = (page.site.host, delay) if delay and not self._is_paused else None
        self.turn_at: float | None = None
        self.earlier: EarlierVersion | None = None
        self._turns: Turns | None = None
        obeys_robots = page.role == Role.PAGE and self._plan.robots
        self._known_sites = detours.known_sites(page, first_sites) if obeys_robots else {}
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
        self.leads.agent = operation.context.user_agent or USER_AGENT
        if self._page.role == Role.PAGE and self._plan.robots:
            if failure := robots.failure_of(self._site):
                raise failure
            operation.page_checks.append(self._check_redirect)
        if self._page.crawl.state != CrawlState.RUNNING:
            raise Cancelled("The crawl was cancelled.")
        if (seconds := self._seconds_to_turn()) is None:
            self.leads.was_postponed = True
            raise Cancelled(f"It is not {self._site.host}'s turn. The crawl asks again later.")
        time.sleep(seconds)

    def survey(self, session: Session, read: Callable[[], Snapshot], data: Any) -> None:
        leads, plan = self.leads, self._plan
        leads.retry_after = session.retry_after
        if self._page.role != Role.PAGE or self._only_asks or (session.http_status or 0) >= 400:
            return
        if self._page.is_start and plan.reads_sitemaps and self._is_a_sitemap(read()):
            return
        if not session.rendered and (route_in(self._page.url) or self._is_a_shell(read)):
            leads.limit = Skip.NEEDS_BROWSER
        elif self._is_a_shell(read):
            leads.limit = Limit.BLANK_PAGE
        elif plan.follow or plan.sitemap:
            leads.likeness = likeness_of(read(), PageUrl.of(session.url), data, self._operation)
        if not plan.follow:
            return
        page = read()
        leads.is_nofollow = forbids_following(page, session.robots_tags, leads.agent)
        self._note_ways_on(page)

    def turning_rules(self) -> TurningRules | None:
        if not self._page.has_button or self._only_asks:
            return None
        return TurningRules(
            max_turns=listings.room_for_turns(self._page)[0],
            is_a_listing=not self._plan.follows_links,
            wait_for_turn=self._wait_for_turn,
        )

    def note_turns(self, turns: Turns) -> None:
        leads = self.leads
        self._turns, leads.turns = turns, turns.count
        # A URL that a click was kept from says nothing about the page itself.
        leads.refusal, leads.detour = None, ""
        if turns.has_stopped:
            leads.limit = Limit.LISTING_STOPPED
        elif turns.is_at_limit:
            leads.limit = listings.room_for_turns(self._page)[1]

    def note_validators(self, validators: Sequence[Validator]) -> None:
        if not (self._only_asks or self._page.has_button):
            self.leads.validators = revalidating.worth_keeping(validators, self._operation)

    def earlier_validators(self) -> list[Validator]:
        request = replace(self._page.crawl.request, url=self._page.url)
        digest = context_digest(self._operation.context, request)
        if self.earlier is None or self.earlier.context_digest != digest:
            return []
        return page_records.validators_in(self.earlier.record)

    def note_unchanged(self) -> None:
        assert self.earlier
        page_records.restore(self.earlier.record, self.leads).is_unchanged = True

    def read_file(self, body: bytes, *, url: str, is_cut: bool) -> dict[str, Any]:
        leads = self.leads
        if self._page.role == Role.ROBOTS:
            text = robots_txt.text_of(body, is_cut=is_cut)
            leads.robots_text = self._operation.redactor.text(text)
            return {"bytes": len(body)}
        try:
            self._note_sitemap(read_sitemap(body, url=url, is_cut=is_cut))
        except UnsupportedContent as error:
            if self._page.is_start and not scope.is_a_sitemap(PageUrl.of(url), self._plan):
                message = "The URL gives a file that is no page, text, PDF, sitemap or feed."
                raise UnsupportedContent(message) from error
            raise
        return {"pages": len(leads.pages), "sitemaps": len(leads.sitemaps)}

    @property
    def _only_asks(self) -> bool:
        return self._operation.request.kind == revalidating.KIND

    def _is_a_shell(self, read: Callable[[], Snapshot]) -> bool:
        """Return whether the page shows nothing, and has scripts that are meant to fill it."""
        if not any(each.code == WarningCode.EMPTY_PAGE for each in self._operation.warnings):
            return False
        page = read()
        return bool(page.select("script")) and is_empty(page)

    def _is_a_sitemap(self, page: Snapshot) -> bool:
        """Return whether what was opened as a page is a sitemap, and take in its entries."""
        leads = self.leads
        if sitemap := sitemap_in(page):
            leads.is_sitemap = True
            self._note_sitemap(sitemap)
        leads.is_mislabelled = is_sitemap_as_html(page)
        return leads.is_sitemap or leads.is_mislabelled

    def _note_sitemap(self, sitemap: Sitemap) -> None:
        self._note_pages(sitemap.pages, None)
        self.leads.sitemaps = self._urls(sitemap.sitemaps)
        self.leads.limit = Limit.SITEMAP_SIZE if sitemap.is_cut else ""

    def _note_ways_on(self, page: Snapshot) -> None:
        leads, ways = self.leads, ways_on(page, self._plan, is_start=self._page.is_start)
        urls = ways.urls
        if self._turns and (onward := self._turns.next_url):
            urls = [*urls, onward] if self._plan.follows_links else [onward]
        self._note_pages(urls[:MAX_LINKS], page)
        if ways.acting:
            leads.left_alone.setdefault(Skip.ACTS, []).extend(self._urls(ways.acting[:MAX_LINKS]))
        if len(urls) > MAX_LINKS:
            leads.limit = Limit.MAX_LINKS
        if leads.is_nofollow and self._plan.robots:
            return
        if ways.has_unreadable_links:
            leads.limit = leads.limit or Limit.SCRIPT_LINKS
        if ways.has_button and not self._page.has_button:
            obstacle = self._obstacle_to_turning()
            leads.has_button, leads.limit = not obstacle, leads.limit or obstacle

    def _obstacle_to_turning(self) -> str:
        """Return the name of the limit that keeps the page from being turned, if any."""
        request, backend = self._operation.request, self._operation.context.backend
        can_click = not isinstance(backend, Backend) or backend.capabilities.block_writes
        if request.render == "never" or not can_click:
            return Skip.NEEDS_BROWSER
        needed = listings.OWN_STEPS + len(request.steps) + len(request.capture)
        return Limit.LISTING_STOPPED if needed > self._operation.budget.max_steps else ""

    def _wait_for_turn(self) -> bool:
        self.turn_at = None
        if (seconds := self._seconds_to_turn()) is not None:
            time.sleep(seconds)
        return seconds is not None

    def _seconds_to_turn(self) -> float | None:
        if self.pace is None:
            return None if self._is_paused else 0
        # One that is late for its turn would come too close to the next.
        if self.turn_at is None or time.monotonic() - self.turn_at > self.pace[1] * LATENESS:
            (self.turn_at,) = in_shared_thread("operations")(pace.start_turns)([self.pace])
        return None if self.turn_at is None else max(self.turn_at - time.monotonic(), 0)

    def _check_redirect(self, url: str) -> None:
        origin = PageUrl.of(url).origin
        if site := self._known_sites.get(origin):
            if reason := robots.reason_to_skip(site, url, self._plan):
                self._refuse(url, reason, "The page redirects to a URL that robots.txt disallows.")
            if failure := robots.failure_of(site):
                raise failure
        elif (login := self._operation.login) and login.is_at(url):
            return  # The login is renewed there, which is no part of the crawl.
        elif len(self._page.detours.split()) >= detours.MAX_DETOURS:
            message = f"The page redirects through over {detours.MAX_DETOURS} other origins."
            raise NavigationFailed(message, retryable=False)
        elif len(origin) <= MAX_ORIGIN_LENGTH:  # No longer name can exist.
            self.leads.detour = origin
            raise Cancelled("The page redirects to another origin. Its robots.txt is read first.")

    def _note_pages(self, urls: Iterable[str], page: Snapshot | None) -> None:
        for reason, found in self._rules.sort(urls, page).items():
            if reason:
                self.leads.left_alone[reason] = self._urls(found)
            else:
                self.leads.pages = self._urls(found)

    def _check_rules(self, url: str) -> None:
        page = self._page
        if reason := self._rules.reason_to_stop(url, asked=page.url, is_given=page.is_start):
            self._refuse(url, reason, f"A URL was not asked for, because {reason.label}.")

    def _refuse(self, url: str, reason: Skip, message: str) -> NoReturn:
        login, asked = self._operation.login, self._page.url
        is_the_form = login.is_at(url) if login else is_for_signing_in(url)
        if is_the_form and url != asked and (login or not is_for_signing_in(asked)):
            raise LoginRequired("The page redirects to the form that signs in.")
        self.leads.refusal = reason
        raise NotAuthorized(message)

    def _note_sample(self, sample: tuple[str, bool]) -> None:
        self.leads.sample = sample

    def _urls(self, found: Iterable[str]) -> list[PageUrl]:
        return page_urls(map(self._operation.redactor.text, found))
