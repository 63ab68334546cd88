"""Feeding the crawls whose time has come. Any number of processes may do it at once."""

import threading
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q, QuerySet

from django_browser_ops.crawling.feeding import feed
from django_browser_ops.crawling.frontier import open_frontier
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.prepared import Parameter, Prepared
from django_browser_ops.db.transactions import database, short_transaction
from django_browser_ops.models import Crawl, CrawlPage
from django_browser_ops.models.crawl_states import CrawlState, PageState
from django_browser_ops.runner.dispatch import dispatch_on_commit

BATCH = 200

is_due_sooner = threading.Event()
"""Set when this process has given a crawl a time, which its scheduler should not sleep through."""
has_ended = threading.Event()
"""Set when this process has ended a crawl, which is then to be wrapped up."""


@Prepared
def _first_due() -> QuerySet[Any, Any]:
    return Crawl.objects.filter(due_at__isnull=False).order_by("due_at").values_list("due_at")[:1]


@Prepared
def _lost(state: Parameter) -> QuerySet[Any, Any]:
    ended = Q(operation=None) | ~Q(operation__outcome="")
    return CrawlPage.objects.filter(ended, state=state).values_list("crawl_id").distinct()[:BATCH]


def prompt_on_commit(crawl: Crawl) -> None:
    """Tell this process's scheduler of a crawl that it has changed."""
    if crawl.due_at or crawl.wrap_up_at:
        event = has_ended if crawl.wrap_up_at else is_due_sooner
        transaction.on_commit(event.set, using=database())


@borrowed_connections()
def advance(crawl_id: UUID) -> None:
    """Reserve what a crawl can start now, or end it if nothing is left."""
    with short_transaction(), open_frontier(crawl_id) as frontier:
        if frontier and frontier.crawl.state == CrawlState.RUNNING:
            feed(frontier)
            dispatch_on_commit(frontier.crawl.actor_id)
            prompt_on_commit(frontier.crawl)


@borrowed_connections()
def first_due_at() -> datetime | None:
    row = _first_due.first()
    return row[0] if row else None


@borrowed_connections()
def due_crawls() -> list[UUID]:
    """Return the crawls that are due. The one that was served longest ago comes first."""
    due = Crawl.objects.filter(due_at__lte=database_now())
    order = F("served_at").asc(nulls_first=True)
    return list(due.order_by(order).values_list("pk", flat=True)[:BATCH])


@borrowed_connections()
def is_due(crawl_id: UUID) -> bool:
    return Crawl.objects.filter(pk=crawl_id, due_at__lte=database_now()).exists()


def settle_lost_pages() -> int:
    """Tell crawls of their operations that ended with no worker, and return how many were told."""
    crawl_ids = _crawls_with_lost_pages()
    for crawl_id in crawl_ids:
        advance(crawl_id)
    return len(crawl_ids)


@borrowed_connections()
def _crawls_with_lost_pages() -> list[UUID]:
    """Return the crawls that have yet to learn of an operation that was fenced or cancelled."""
    return [crawl_id for (crawl_id,) in _lost.all(state=PageState.RUNNING.value)]


@borrowed_connections()
def has_work_within(seconds: float) -> bool:
    """Return whether a crawl needs a worker now or soon, for more than its running pages."""
    now = database_now()
    soon = Q(due_at__lte=now + timedelta(seconds=seconds)) | Q(wrap_up_at__lte=now)
    return Crawl.objects.filter(soon).exists() or bool(_crawls_with_lost_pages())
