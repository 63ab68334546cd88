"""Feeding the crawls whose time has come. Any number of processes may do it at once."""

import threading
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import F, Q

from django_browser_ops.crawling.feeding import feed
from django_browser_ops.crawling.frontier import open_frontier
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.transactions import database, short_transaction
from django_browser_ops.models import Crawl, CrawlPage
from django_browser_ops.models.crawl_states import CrawlState, PageState

BATCH = 200

is_due_sooner = threading.Event()
"""Set when this process has given a crawl a time, which its loop should not sleep through."""
has_ended = threading.Event()
"""Set when this process has ended a crawl, which is then to be wrapped up."""


def prompt_on_commit(crawl: Crawl) -> None:
    """Tell this process's loop of a crawl that it has changed."""
    if crawl.due_at or crawl.wrap_up_at:
        event = has_ended if crawl.wrap_up_at else is_due_sooner
        event.set()  # A test case's transaction never commits.
        transaction.on_commit(event.set, using=database())


def advance(crawl_id: UUID) -> None:
    """Reserve what a crawl can start now, or end it if nothing is left, unless another does."""
    with short_transaction(), open_frontier(crawl_id, skip_locked=True) as frontier:
        if frontier and frontier.crawl.state == CrawlState.RUNNING:
            feed(frontier)
            prompt_on_commit(frontier.crawl)


def first_due_at(**only: UUID) -> datetime | None:
    due = Crawl.objects.filter(due_at__isnull=False, **only).order_by("due_at")
    return due.values_list("due_at", flat=True).first()


def due_crawls() -> list[UUID]:
    """Return the crawls that are due. The one that was served longest ago comes first."""
    due = Crawl.objects.filter(due_at__lte=database_now())
    order = F("served_at").asc(nulls_first=True)
    return list(due.order_by(order).values_list("pk", flat=True)[:BATCH])


def settle_lost_pages() -> int:
    """Tell crawls of their operations that ended with no worker, and return how many were told."""
    crawl_ids = _crawls_with_lost_pages()
    for crawl_id in crawl_ids:
        advance(crawl_id)
    return len(crawl_ids)


def _crawls_with_lost_pages() -> list[UUID]:
    """Return the crawls that have yet to learn of an operation that was fenced or cancelled."""
    ended = Q(operation=None) | ~Q(operation__outcome="")
    lost = CrawlPage.objects.filter(ended, state=PageState.RUNNING)
    return list(lost.values_list("crawl_id", flat=True).distinct()[:BATCH])


def has_work_within(seconds: float) -> bool:
    """Return whether a crawl needs a worker now or soon, for more than its running pages."""
    now = database_now()
    soon = Q(due_at__lte=now + timedelta(seconds=seconds)) | Q(wrap_up_at__lte=now)
    return Crawl.objects.filter(soon).exists() or bool(_crawls_with_lost_pages())
