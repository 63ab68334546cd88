"""A crawl or a batch that has been started: its status and pages, its errors, and cancelling."""

import json
from collections.abc import Iterator
from http import HTTPStatus
from typing import Any
from uuid import UUID

from django.http import HttpRequest

from django_browser_ops.api import cancel_crawl
from django_browser_ops.db.batches import batches, rows_in_batches
from django_browser_ops.delivery.events import documents_of, status_of
from django_browser_ops.errors import InvalidInput
from django_browser_ops.http_api.firecrawl.endpoints import NO_WORKER, Call, Failed, has_workers
from django_browser_ops.http_api.firecrawl.starting import job_url
from django_browser_ops.models import Crawl, HttpJob
from django_browser_ops.models.crawl_states import (
    FAILED,
    READ,
    CrawlState,
    Limit,
    PageState,
    Role,
    Skip,
)
from django_browser_ops.models.stored_result import decompress

# Large, since the clients fetch every page of the answer each time that they poll.
MAX_DOCUMENTS = 1_000
ENOUGH_BYTES = 10_000_000

_RESULT = "operation__stored_result__compressed"


def status(call: Call, job_id: UUID) -> dict[str, Any]:
    job = _own(call, job_id)
    crawl, skip = job.crawl, _count(call, "skip")
    limit = min(_count(call, "limit") or MAX_DOCUMENTS, MAX_DOCUMENTS)
    counts, is_running = crawl.counts, crawl.state == CrawlState.RUNNING
    read = sum(counts[state] for state in READ)
    documents, size = [], 0
    for document in _documents(call, job, skip, limit):
        documents.append(document)
        if (size := size + len(json.dumps(document))) >= ENOUGH_BYTES:
            break
    following = f"{job_url(call, job)}?skip={skip + len(documents)}&limit={limit}"
    answer = {
        "status": status_of(crawl),
        "completed": read,
        "total": read + counts["waiting"] + counts["running"],
        "creditsUsed": 0,
        "next": following if is_running or (documents and skip + len(documents) < read) else None,
        "data": documents,
    }
    warnings = list(_warnings(crawl, counts))
    return answer | ({"warning": "\n".join(warnings)} if warnings else {})


def is_continuation(request: HttpRequest) -> bool:
    """Return whether a request follows ``next``. The clients take its refusal for the end."""
    return request.method == "GET" and request.GET.get("skip", "0") != "0"


def errors(call: Call, job_id: UUID) -> dict[str, Any]:
    crawl = _own(call, job_id).crawl
    found = []
    failed = crawl.pages_in(*FAILED).exclude(operation=None)
    for url, ended, stored in rows_in_batches(failed, "url", "operation__finished_at", _RESULT):
        if error := (result := decompress(stored)).error:
            entry = {"id": result.operation_id, "timestamp": ended, "url": url}
            found.append(entry | {"code": error.code, "error": error.message})
    skipped = crawl.pages_in(PageState.SKIPPED)
    given = skipped.filter(is_start=True).exclude(reason__in=[Skip.ROBOTS, Skip.CANCELLED])
    for pk, url, reason in given.values_list("pk", "url", "reason"):
        message = f"It was skipped because {Skip(reason).label}."
        found.append({"id": str(pk), "url": url, "code": reason.upper(), "error": message})
    blocked = skipped.filter(reason=Skip.ROBOTS).values_list("url", flat=True)
    return {"errors": found, "robotsBlocked": list(blocked)}


def cancel(call: Call, job_id: UUID) -> dict[str, Any]:
    return {"status": status_of(cancel_crawl(_own(call, job_id).pk, actor_id=call.actor_id))}


def _own(call: Call, job_id: UUID) -> HttpJob:
    own = HttpJob.objects.filter(crawl__actor_id=call.actor_id).select_related("crawl")
    if not (job := own.filter(pk=job_id).first()):
        raise Failed(HTTPStatus.NOT_FOUND, "NOT_FOUND", "This key has no such job.")
    return job


def _count(call: Call, name: str) -> int:
    text = call.request.GET.get(name, "0")
    if not (text.isdecimal() and len(text) < 10):
        raise InvalidInput(f"{name} must be a whole number below a billion.")
    return int(text)


def _documents(call: Call, job: HttpJob, skip: int, limit: int) -> Iterator[dict[str, Any]]:
    """Yield pages in the order found. None overtakes an unfinished one, so ``skip`` loses none."""
    pages = job.crawl.pages.filter(role=Role.PAGE).order_by("pk")
    if unfinished := pages.filter(state__in=[PageState.WAITING, PageState.RUNNING]).first():
        pages = pages.filter(pk__lt=unfinished.pk)
    read = pages.filter(state__in=READ).exclude(operation=None)
    documents = documents_of(job, call.api_url)
    for batch in batches(read.values_list("pk", flat=True)[skip : skip + limit], 25):
        for url, stored in pages.filter(pk__in=batch).values_list("url", _RESULT):
            yield documents.of(url, decompress(stored))


def _warnings(crawl: Crawl, counts: dict[str, int]) -> Iterator[str]:
    if crawl.state == CrawlState.RUNNING and not has_workers():
        yield NO_WORKER
    if failed := sum(counts[state] for state in FAILED):
        yield f"{failed:,} of the pages could not be read. The job's errors say why."
    if gone := crawl.pages_in(*READ).filter(operation=None).count():
        yield f"The results of {gone:,} of the pages have been deleted."
    if crawl.pages.filter(state=PageState.SKIPPED, reason=Skip.ROBOTS).exists():
        yield "robots.txt disallows some pages. The job's errors list them."
    # A sitemap is looked for by default, so a site that has none is no news if links are followed.
    expected = {Limit.MAX_SKIPPED, Limit.NO_SITEMAP} if crawl.plan.follow else {Limit.MAX_SKIPPED}
    if limits := [name for name in crawl.limits if name not in expected]:
        yield f"Pages may be missing, because these limits were reached: {', '.join(limits)}."
