"""A site's robots.txt (RFC 9309), and the delay that follows from it."""

from datetime import datetime, timedelta
from functools import lru_cache

from protego import Protego

from django_browser_ops.models import CrawlSite
from django_browser_ops.models.crawl_states import Robots, Skip
from django_browser_ops.runtime.stand_in import stand_ins
from django_browser_ops.values.crawl_plan import MAX_DELAY, CrawlPlan
from django_browser_ops.values.result import Result

DEFAULT_DELAY = 0.25
MAX_ROBOTS_BYTES = 512_000
"""The standard asks that this much be read."""
ROBOTS_LIFE = timedelta(hours=24)


def learn(site: CrawlSite, result: Result, *, text: str, agent: str, now: datetime) -> None:
    """Record what the last operation for a site's robots.txt found."""
    site.robots, site.robots_text, site.robots_agent = Robots.KNOWN, text, agent
    site.robots_expire_at = now + ROBOTS_LIFE
    status = result.http_status or 0
    if status == 429 or status >= 500:
        site.robots = Robots.UNAVAILABLE
    elif result.error and not status and _is_a_network_failure(result):
        site.robots, site.robots_text = Robots.UNREACHABLE, result.error.message


def _is_a_network_failure(result: Result) -> bool:
    # After any other failure, such as a refused redirect, the site counts as having no file.
    assert result.error is not None
    lasts = result.error.code in ("NOT_AUTHORIZED", "NAVIGATION_FAILED", "UNSUPPORTED_CONTENT")
    return result.error.retryable or not lasts


def reason_to_skip(site: CrawlSite, url: str, plan: CrawlPlan) -> Skip | None:
    """Return why the site's rules forbid a URL. Rules that are not known yet forbid nothing."""
    if not plan.robots:
        return None
    if site.robots == Robots.UNAVAILABLE:
        return Skip.ROBOTS_UNAVAILABLE
    rules = _rules(site)
    return Skip.ROBOTS if rules and not rules.can_fetch(url, site.robots_agent) else None


def delay_of(site: CrawlSite, plan: CrawlPlan) -> float:
    """Return the seconds between two starts on a site."""
    if stand_ins:
        return 0
    if plan.delay is not None:
        return plan.delay
    rules = _rules(site) if plan.robots else None
    asked = rules.crawl_delay(site.robots_agent) if rules else None
    return min(asked, MAX_DELAY) if asked is not None and asked >= 0 else DEFAULT_DELAY


def sitemaps_of(site: CrawlSite) -> list[str]:
    """Return the sitemaps that robots.txt names, as it writes them, or else the usual place."""
    rules = _rules(site)
    return (list(rules.sitemaps) if rules else []) or ["/sitemap.xml"]


def _rules(site: CrawlSite) -> Protego | None:
    return _parse(site.robots_text) if site.robots == Robots.KNOWN and site.robots_text else None


_parse = lru_cache(maxsize=32)(Protego.parse)
