"""The queue of crawls and pages that wait to be indexed. They take turns, a few seconds each."""

from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial

from django.db import DatabaseError, IntegrityError, transaction
from django.db.models import QuerySet

from django_browser_ops.db.clock import database_now
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import database
from django_browser_ops.models import Crawl, IndexTask
from django_browser_ops.search.sources import Source

CLAIM = timedelta(seconds=60)
"""When a task is taken again if its turn has failed, or its worker has died."""
BATCH = 500


def task_of(source: Source) -> QuerySet[IndexTask]:
    return IndexTask.objects.filter(**_key(source))


def request(source: Source) -> None:
    """Make the source's task due, unless it is so already."""
    if not task_of(source).filter(due_at__isnull=False).exists():
        now = database_now()
        IndexTask.objects.bulk_create(
            [IndexTask(**_key(source), due_at=now)], ignore_conflicts=True
        )
        task_of(source).filter(due_at=None).update(due_at=now)


def request_in_passing(source: Source) -> None:
    """Request it after the caller's transaction. A running crawl gets its task when it ends."""
    if not Crawl.objects.filter(pk=source.pk, finished_at=None).exists():
        transaction.on_commit(partial(_try_request, source), using=database())


@in_shared_thread("signals")
def request_ended(*, since: datetime) -> None:
    """Give a task to each crawl that has ended since a time and has none."""
    ended = Crawl.objects.filter(finished_at__gte=since, index_task=None).only("request_json")
    while crawls := list(ended[:BATCH]):
        now = database_now()
        new = [
            IndexTask(crawl=crawl, due_at=now if crawl.request.kind == "inspect" else None)
            for crawl in crawls
        ]
        with suppress(IntegrityError):  # One was deleted meanwhile.
            IndexTask.objects.bulk_create(new, ignore_conflicts=True)


@in_shared_thread("signals")
def claim(among: QuerySet[IndexTask]) -> Source | None:
    """Take the task that has waited longest, and return what it is to index."""
    due = among.filter(due_at__lte=(now := database_now()))
    while pk := due.order_by("due_at").values_list("pk", flat=True).first():
        if due.filter(pk=pk).update(due_at=now + CLAIM):
            task = among.filter(pk=pk).select_related("crawl", "operation").first()
            if task:
                return task.crawl or task.operation
    return None


@in_shared_thread("signals")
def release(source: Source, *, is_done: bool) -> None:
    task_of(source).update(due_at=None if is_done else database_now())


def _try_request(source: Source) -> None:
    # The search has its answer, even on a busy or read-only database, and the next asks again.
    with suppress(DatabaseError):
        request(source)


def _key(source: Source) -> dict[str, Source]:
    return {"crawl" if isinstance(source, Crawl) else "operation": source}
