"""Starting the checks of watches, and recording what they found. Each check is a small crawl."""

import json
import uuid
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.db.models import Count
from django.utils import timezone

from django_browser_ops.crawling import retention
from django_browser_ops.crawling.readings import CheckFailed, Reading, reading_of
from django_browser_ops.crawling.scheduling import is_due_sooner
from django_browser_ops.crawling.starting import save_or_attach, start_crawl
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.transactions import lock, short_transaction
from django_browser_ops.models import Crawl, Watch
from django_browser_ops.models.crawl_states import CrawlState, WatchState
from django_browser_ops.models.watch import FAILING_AFTER
from django_browser_ops.signals import send_safely, watch_changed, watch_failing
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.diffs import data_diff, markdown_diff

CHECKS_AT_ONCE = 16
"""For each actor, so that many watches that are due together don't hold up its other work."""
_COPIED = ("actor_id", "run_id", "digest", "url", "request_json", "plan_json")


def start_watch(watch: Watch) -> Watch:
    """Save a watch with its first check due, or return the one that has this actor's key."""
    watch.due_at = database_now()
    return save_or_attach(watch)


def cancel_watch(watch_id: UUID) -> None:
    """Start no further check. One that is running records nothing."""
    active = Watch.objects.filter(pk=watch_id, state=WatchState.ACTIVE)
    active.update(state=WatchState.CANCELLED, due_at=None, cancelled_at=timezone.now())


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
            copied = row.values(*_COPIED).get()
            start_crawl(Crawl(pk=check_id, watch_id=watch_id, **copied), [copied["url"]])


def conclude(check: Crawl) -> None:
    """Compare what a check read with the baseline, and send the signals. It may be repeated."""
    assert check.watch_id is not None
    outcome: Reading | CheckFailed
    try:
        outcome = reading_of(check)
    except CheckFailed as failure:
        outcome = failure
    # Only this check can change the baseline now, and a large diff is too slow to make in a lock.
    watch = Watch.objects.get(pk=check.watch_id)
    diff = _diff(watch, outcome.value) if isinstance(outcome, Reading) else None
    with short_transaction():
        if locked := lock(Watch.objects.filter(pk=watch.pk, running_check=check.pk)):
            watch = locked
            if watch.state == WatchState.ACTIVE:
                _record(watch, check, outcome, diff)
            watch.running_check = None
            watch.save()
    is_due_sooner.set()
    _announce(watch)
    retention.trim_history(watch)


def _diff(watch: Watch, value: Any) -> Any:
    if not watch.baseline_json:
        return None
    if watch.request.kind == "inspect":
        return markdown_diff(watch.value, value)
    return data_diff(watch.value, value, key=watch.key or None)


def _record(watch: Watch, check: Crawl, outcome: Reading | CheckFailed, diff: Any) -> None:
    watch.checked_at = timezone.now()
    # Counted from this check's start, so that missed checks are not made up.
    left = timedelta(seconds=watch.every) - (watch.checked_at - check.created_at)
    watch.due_at = database_now() + max(left, timedelta())
    if check.state == CrawlState.CANCELLED:
        return
    if isinstance(outcome, Reading) and outcome.doubt and (diff or not watch.baseline_json):
        digest = digest_of(outcome.value)
        if digest != watch.unconfirmed:
            watch.unconfirmed = digest
            outcome = CheckFailed(f"{outcome.doubt} It counts if the next check reads the same.")
    if isinstance(outcome, CheckFailed):
        watch.failures, watch.failure = watch.failures + 1, str(outcome)
        watch.is_failure_unannounced |= watch.failures == FAILING_AFTER
        return
    watch.failures, watch.failure, watch.unconfirmed = 0, "", ""
    watch.last_good_check = check
    stored = json.dumps(outcome.value, ensure_ascii=False)
    if diff:
        watch.changes.create(
            before_json=watch.baseline_json,
            after_json=stored,
            diff_json=json.dumps(diff, ensure_ascii=False),
        )
    watch.baseline_json = stored


def _announce(watch: Watch) -> None:
    for change in list(watch.changes.filter(is_announced=False)):
        send_safely(watch_changed, Watch, watch=watch, change=change)
        watch.changes.filter(pk=change.pk).update(is_announced=True)
    if watch.is_failure_unannounced:
        send_safely(watch_failing, Watch, watch=watch)
        Watch.objects.filter(pk=watch.pk).update(is_failure_unannounced=False)
