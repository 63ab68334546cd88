"""Storing a new crawl or watch, and cancelling a crawl."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from uuid import UUID

from django.db import IntegrityError, transaction

from django_browser_ops.crawling.comparing import copy_earlier_pages
from django_browser_ops.crawling.feeding import STARTS_AT_A_TIME, end
from django_browser_ops.crawling.frontier import Frontier, open_frontier
from django_browser_ops.crawling.scheduling import advance, prompt_on_commit
from django_browser_ops.db.transactions import database, short_transaction
from django_browser_ops.lifecycle.idempotency import check_key_reuse, owner_fields
from django_browser_ops.models import Crawl, StartList
from django_browser_ops.models.crawl import Job
from django_browser_ops.models.crawl_states import CrawlState, PageState, Skip
from django_browser_ops.runtime.worker_pool import own_pool
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.crawl_plan import CrawlPlan
from django_browser_ops.values.request import Request

J = TypeVar("J", bound=Job)


def job_fields(
    request: Request,
    plan: CrawlPlan,
    *also_digested: object,
    actor_id: str,
    run_id: str,
    idempotency_key: str | None = None,
) -> dict[str, Any]:
    """Return the checked values of the fields that crawls and watches share."""
    return {
        **owner_fields(actor_id, run_id, idempotency_key),
        "digest": job_digest(request, plan, *also_digested),
        "url": request.url,
        "request_json": replace(request, pool=own_pool().name).to_json(),
        "plan_json": json.dumps(plan.to_dict(), ensure_ascii=False),
    }


def job_digest(request: Request, plan: CrawlPlan, *also_digested: object) -> str:
    return digest_of([request.digest, plan.to_dict(), *also_digested])


def save_or_attach(
    job: J, then: Callable[[], object] = lambda: None, *, former_digest: str | None = None
) -> J:
    """Save a job and call ``then``, or return the job that already has this actor's key.

    ``former_digest`` is the digest that the same call had under an earlier release's defaults.
    """
    try:
        with transaction.atomic(using=database()):
            job.save(using=database(), force_insert=True)
            then()
    except IntegrityError:
        if job.idempotency_key is None:
            raise
        existing = type(job).objects.get(actor_id=job.actor_id, idempotency_key=job.idempotency_key)
        check_key_reuse(
            same_run=existing.run_id == job.run_id,
            same_request=existing.digest in (job.digest, former_digest),
        )
        return existing
    return job


def start_crawl(crawl: Crawl, urls: Sequence[str], *, former_digest: str | None = None) -> Crawl:
    """Save a crawl with its first pages. They get operations once the transaction commits."""

    def add_pages() -> None:
        if crawl.since_id:
            copy_earlier_pages(crawl)
        frontier = Frontier(crawl)
        frontier.add_starts(urls[:STARTS_AT_A_TIME])
        firsts = range(STARTS_AT_A_TIME, len(urls), STARTS_AT_A_TIME)
        parts = (urls[first : first + STARTS_AT_A_TIME] for first in firsts)
        lists = (StartList(crawl=crawl, urls="\n".join(part), count=len(part)) for part in parts)
        StartList.objects.bulk_create(lists, batch_size=50)
        crawl.due_at = frontier.now
        frontier.save()
        # A worker would do this a moment later, so a failure loses nothing.
        transaction.on_commit(lambda: advance(crawl.pk), using=database(), robust=True)

    crawl.start_count = len(urls)
    saved = save_or_attach(crawl, add_pages, former_digest=former_digest)
    is_same = (saved.since_id, {*saved.notify}) == (crawl.since_id, {*crawl.notify})
    check_key_reuse(same_run=True, same_request=is_same)
    return saved


def cancel_crawl(crawl_id: UUID) -> bool:
    """End a running crawl, and return whether it was running. Wrapping up stops its operations."""
    with short_transaction(), open_frontier(crawl_id) as frontier:
        if frontier is None or frontier.crawl.state != CrawlState.RUNNING:
            return False
        unfinished = frontier.crawl.pages.filter(state__in=[PageState.WAITING, PageState.RUNNING])
        unfinished.update(state=PageState.SKIPPED, reason=Skip.CANCELLED)
        end(frontier, CrawlState.CANCELLED)
        prompt_on_commit(frontier.crawl)
    return True
