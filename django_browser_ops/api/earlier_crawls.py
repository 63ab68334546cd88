"""Checking the crawl that ``since`` names."""

from collections.abc import Sequence
from dataclasses import replace

from django_browser_ops.crawling.starting import job_digest
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.models import Crawl
from django_browser_ops.models.crawl_states import CrawlState
from django_browser_ops.values.text import parse_uuid

_MAY_DIFFER = ("max_pages", "delay", "min_delay", "retries", "max_age", "budget", "pool")


def earlier_crawl(since: object, job: Crawl, starts: Sequence[str]) -> Crawl:
    """Return the crawl that a new one is to compare with, or raise if it may not."""
    pk = parse_uuid("since", since)
    if (earlier := Crawl.objects.filter(pk=pk, actor_id=job.actor_id).first()) is None:
        raise NotAuthorized(f"since: this actor has no crawl {pk}. It may have been pruned.")
    if earlier.watch_id:
        raise InvalidInput(f"since: the {earlier} is a check of a watch.")
    if earlier.state == CrawlState.RUNNING:
        raise InvalidInput(f"since: the {earlier} is still running. Wait for it, or cancel it.")
    if names := _differences(earlier, job, starts):
        raise InvalidInput(
            f"since: the {earlier} had another request, so its pages cannot be compared. "
            f"These arguments differ: {', '.join(names)}."
        )
    return earlier


def _differences(earlier: Crawl, job: Crawl, starts: Sequence[str]) -> list[str]:
    old, new = (each.plan.to_dict() | each.request.to_dict() for each in (earlier, job))
    names = sorted(name for name in old | new if old.get(name) != new.get(name))
    if names := [name for name in names if name not in _MAY_DIFFER]:
        return names
    # A list of URLs is stored only as a part of the digest.
    request = replace(job.request, budget=earlier.request.budget)
    return [] if job_digest(request, earlier.plan, starts) == earlier.digest else ["urls"]
