"""A site's robots.txt (RFC 9309), and the delay that follows from it."""

from datetime import datetime, timedelta

from protego import Protego

from django_browser_ops.crawling.robots_txt import ANYONE, rules_for
from django_browser_ops.errors import BrowserOpsError, NavigationFailed, NotAuthorized
from django_browser_ops.models import CrawlSite
from django_browser_ops.models.crawl_states import Robots, Skip
from django_browser_ops.runtime.worker_pool import own_pool
from django_browser_ops.values.crawl_plan import MAX_DELAY, CrawlPlan
from django_browser_ops.values.result import Result

DEFAULT_DELAY = 0.25
MAX_ROBOTS_BYTES = 512_000
"""The standard asks that this much be read."""
ROBOTS_LIFE = timedelta(hours=24)

_REFUSED = "It was refused. "


def learn(site: CrawlSite, result: Result, *, text: str, agent: str, now: datetime) -> None:
    """Record what the last operation for a site's robots.txt found."""
    site.robots, site.robots_text, site.robots_agent = Robots.KNOWN, text, agent
    site.robots_expire_at = now + ROBOTS_LIFE
    status = result.http_status or 0
    if status == 429 or status >= 500 or 300 <= status < 400:
        site.robots = Robots.UNAVAILABLE
    elif result.error and status < 400:
        mark = _REFUSED if result.error.code == NotAuthorized.code else ""
        site.robots, site.robots_text = Robots.UNREACHABLE, mark + result.error.message


def is_pending(site: CrawlSite) -> bool:
    return site.robots in (Robots.NOT_ASKED, Robots.ASKED)


def failure_of(site: CrawlSite) -> BrowserOpsError | None:
    """Return the error of each page of a site whose robots.txt could not be read."""
    if site.robots != Robots.UNREACHABLE:
        return None
    cause = site.robots_text.removeprefix(_REFUSED)
    message = f"{cause} That was the answer for robots.txt, without which no page is asked for."
    if site.robots_text.startswith(_REFUSED):
        return NotAuthorized(message)
    return NavigationFailed(message, retryable=False)


def reason_to_skip(site: CrawlSite, url: str, plan: CrawlPlan) -> Skip | None:
    """Return why the site's rules forbid a URL. Rules that are not known yet forbid nothing."""
    if not plan.robots:
        return None
    if site.robots == Robots.UNAVAILABLE:
        return Skip.ROBOTS_UNAVAILABLE
    rules = _rules(site)
    return Skip.ROBOTS if rules and not rules.can_fetch(url, ANYONE) else None


def delay_of(site: CrawlSite, plan: CrawlPlan) -> float:
    """Return the seconds between two starts on a site."""
    return own_pool().pause(max(_delay_asked(site, plan), plan.min_delay or 0))


def _delay_asked(site: CrawlSite, plan: CrawlPlan) -> float:
    if plan.delay is not None:
        return plan.delay
    rules = _rules(site) if plan.robots else None
    asked = rules.crawl_delay(ANYONE) if rules else None
    return min(asked, MAX_DELAY) if asked is not None and asked >= 0 else DEFAULT_DELAY


def sitemaps_of(site: CrawlSite) -> list[str]:
    """Return the sitemaps that robots.txt names, as it writes them."""
    rules = _rules(site)
    return list(rules.sitemaps) if rules else []


def _rules(site: CrawlSite) -> Protego | None:
    has_rules = site.robots == Robots.KNOWN and site.robots_text
    return rules_for(site.robots_text, site.robots_agent) if has_rules else None
