"""The notices of a crawl that was started over HTTP, which are events of Firecrawl's protocol.

A page's event is stored without its document, so that ending a large crawl stays a short write.
"""

import json
import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db import transaction

from django_browser_ops.db.clock import database_now
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import database
from django_browser_ops.delivery import outbox
from django_browser_ops.delivery.documents import Documents
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.models import Crawl, Delivery, HttpJob
from django_browser_ops.models.crawl_states import FINAL, READ, CrawlState, Role
from django_browser_ops.models.delivery import NoticeType
from django_browser_ops.values.urls import parse_url

EVENTS = ("started", "page", "completed", "failed")
MAX_PAGE_EVENTS = 10_000

_ERRORS = {"failed": "No page could be read.", "cancelled": "The job was cancelled."}


def status_of(crawl: Crawl) -> str:
    """Return ``scraping``, ``completed``, ``cancelled``, or ``failed`` if no page was read."""
    if crawl.state != CrawlState.FINISHED:
        return "scraping" if crawl.state == CrawlState.RUNNING else "cancelled"
    return "completed" if crawl.pages.filter(role=Role.PAGE, state__in=READ).exists() else "failed"


def documents_of(job: HttpJob, api_url: str) -> Documents:
    return Documents(request=job.crawl.request, formats=job.formats, api_url=api_url)


def note_start(job: HttpJob) -> None:
    """Store the event of a job that has been started, in the caller's transaction."""
    _add(job, "started", NoticeType.CRAWL_STARTED, [(job.crawl.url, {})])


def note_end(job: HttpJob) -> None:
    """Store the events of a job's pages and of its end, in the caller's transaction."""
    pages = job.crawl.pages.filter(role=Role.PAGE, state__in=FINAL).exclude(operation=None)
    rows = pages.order_by("pk").values_list("url", "pk")
    if "page" in job.events:
        _add(job, "page", NoticeType.CRAWL_PAGE, ((url, {"page": pk}) for url, pk in rows))
    error = _ERRORS.get(status_of(job.crawl))
    event, fields = ("failed", {"success": False, "error": error}) if error else ("completed", {})
    _add(job, event, NoticeType.CRAWL_FINISHED, [(job.crawl.url, fields)])


def is_event(delivery: Delivery) -> bool:
    return "webhookId" in delivery.payload


def body_of(delivery: Delivery) -> bytes:
    """Return what a webhook posts. A page's event gets its document here."""
    if delivery.type != NoticeType.CRAWL_PAGE:
        return delivery.payload_json.encode()
    payload = delivery.payload
    document = _document(delivery.about_id, payload.pop("page"))
    if error := document["metadata"].get("error"):
        payload |= {"success": False, "error": error}
    return json.dumps(payload | {"data": [document]}, separators=(",", ":")).encode()


@in_shared_thread("operations")
def _document(crawl_id: uuid.UUID, page_id: int) -> dict[str, Any]:
    job = HttpJob.objects.filter(pk=crawl_id).select_related("crawl").first()
    page = job.crawl.pages.filter(pk=page_id).first() if job else None
    if not (job and page and page.operation and (result := page.operation.result)):
        raise NotAuthorized("The page's result has been deleted.")
    return documents_of(job, job.api_url).of(page.url, result)


def _add(
    job: HttpJob, event: str, notice_type: NoticeType, entries: Iterable[tuple[str, dict[str, Any]]]
) -> None:
    if event not in job.events:
        return
    crawl, now = job.crawl, database_now()
    payload = {
        "success": True,
        "type": f"{'batch_scrape' if job.is_batch else 'crawl'}.{event}",
        "id": str(crawl.pk),
        "data": [],
        "metadata": json.loads(job.metadata_json),
    }
    shared = {
        "actor_id": crawl.actor_id,
        "run_id": crawl.run_id,
        "pool": crawl.request.pool,
        "type": notice_type,
        "about_id": crawl.pk,
        "address": crawl.notify[0],
        "receiver": parse_url(crawl.notify[0]).origin,
        # The courier takes what has been due for longest, so pages go out before the end.
        "due_at": now - timedelta(milliseconds=event == "page"),
    }

    def delivery(url: str, fields: dict[str, Any]) -> Delivery:
        own = payload | fields | {"webhookId": str(pk := uuid.uuid4())}
        return Delivery(pk=pk, url=url, payload_json=json.dumps(own), **shared)

    Delivery.objects.bulk_create((delivery(*entry) for entry in entries), batch_size=500)
    transaction.on_commit(outbox.has_news.set, using=database())
