"""Starting the checks that are due. Each check is a small crawl."""

import uuid
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from django.db.models import Count

from django_browser_ops.crawling.starting import start_crawl
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.transactions import short_transaction
from django_browser_ops.models import Crawl, Watch

CHECKS_AT_ONCE = 16
"""For each actor, so that many watches that are due together don't hold up its other work."""
_COPIED = ("actor_id", "run_id", "digest", "url", "plan_json")


def first_due_at() -> datetime | None:
    due = Watch.objects.filter(due_at__isnull=False).order_by("due_at")
    return due.values_list("due_at", flat=True).first()


def due_watches(by: datetime, but: Collection[UUID] = ()) -> list[UUID]:
    """Return some of the watches that were due by a time, and whose actors have room for them."""
    checking = Watch.objects.filter(running_check__isnull=False).order_by()
    running = dict(checking.values_list("actor_id").annotate(Count("pk")))
    busy = [actor_id for actor_id, count in running.items() if count >= CHECKS_AT_ONCE]
    due = Watch.objects.filter(due_at__lte=by).exclude(actor_id__in=busy).order_by("due_at")
    due, chosen = due.exclude(pk__in=but), []
    for pk, actor_id in due.values_list("pk", "actor_id")[:100]:
        running[actor_id] = running.get(actor_id, 0) + 1
        if running[actor_id] <= CHECKS_AT_ONCE:
            chosen.append(pk)
    return chosen


def start_check(watch_id: UUID) -> None:
    """Start a watch's check if it is due. Of several workers that try, one succeeds."""
    row, check_id = Watch.objects.filter(pk=watch_id), uuid.uuid4()
    with short_transaction():
        if row.filter(due_at__lte=database_now()).update(due_at=None, running_check=check_id):
            watch = row.defer("baseline_json", "memory").get()
            check = Crawl(
                pk=check_id,
                watch=watch,
                request_json=replace(watch.request, is_check=True).to_json(),
                since_id=watch.last_good_check_id if watch.is_of_a_site else None,
                **{name: getattr(watch, name) for name in _COPIED},
            )
            kept = (
                (check.created_at - watch.started_at).total_seconds() if watch.started_at else None
            )
            row.update(started_at=check.created_at, kept_interval=kept)
            start_crawl(check, watch.urls or [watch.url])
