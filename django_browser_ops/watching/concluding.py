"""Starting the checks of watches, and recording what they found. Each check is a small crawl."""

import json
import uuid
from collections.abc import Collection
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count
from django.utils import timezone

from django_browser_ops.crawling import retention, site_changes
from django_browser_ops.crawling.readings import CheckFailed, diff_of, reading_of
from django_browser_ops.crawling.scheduling import is_due_sooner
from django_browser_ops.crawling.starting import save_or_attach, start_crawl
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.transactions import lock, short_transaction
from django_browser_ops.models import Change, Crawl, Watch
from django_browser_ops.models.crawl_states import CrawlState, WatchState
from django_browser_ops.models.watch import FAILING_AFTER
from django_browser_ops.signals import send_safely, watch_changed, watch_failing
from django_browser_ops.values.canonical import digest_of

CHECKS_AT_ONCE = 16
"""For each actor, so that many watches that are due together don't hold up its other work."""
_COPIED = ("actor_id", "run_id", "digest", "url", "request_json", "plan_json")


class Findings(NamedTuple):
    """What a good check has found: its unsaved changes, the next baseline, and any doubt."""

    changes: list[Change]
    baseline_json: str
    doubt: str


Outcome = Findings | CheckFailed


def start_watch(watch: Watch, *, former_digest: str | None = None) -> Watch:
    """Save a watch with its first check due, or return the one that has this actor's key."""
    watch.due_at = database_now()
    return save_or_attach(watch, former_digest=former_digest)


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
            watch = row.defer("baseline_json").get()
            check = Crawl(
                pk=check_id, watch=watch, **{name: getattr(watch, name) for name in _COPIED}
            )
            check.since_id = watch.last_good_check_id if watch.is_of_a_site else None
            start_crawl(check, [watch.url])


def conclude(check: Crawl) -> None:
    """Compare what a check read with the baseline, and send the signals. It may be repeated."""
    assert check.watch_id is not None
    # Only this check can change the baseline now, and a large diff is too slow to make in a lock.
    watch = Watch.objects.get(pk=check.watch_id)
    outcome = _outcome(watch, check)
    with short_transaction():
        if locked := lock(Watch.objects.filter(pk=watch.pk, running_check=check.pk)):
            watch = locked
            if watch.state == WatchState.ACTIVE:
                _record(watch, check, outcome)
            watch.running_check = None
            watch.save()
    is_due_sooner.set()
    _announce(watch)
    retention.trim_history(watch)


def _outcome(watch: Watch, check: Crawl) -> Outcome:
    try:
        if watch.is_of_a_site:
            return Findings(site_changes.changes_of(watch, check), baseline_json="", doubt="")
        value, doubt = reading_of(check)
    except CheckFailed as failure:
        return failure
    stored, changes = json.dumps(value, ensure_ascii=False), []
    if watch.baseline_json and (diff := diff_of(watch, watch.value, value)):
        texts = {"before_json": watch.baseline_json, "after_json": stored}
        diff_json = json.dumps(diff, ensure_ascii=False)
        changes.append(Change(watch=watch, url=watch.url, diff_json=diff_json, **texts))
    return Findings(changes, stored, doubt)


def _record(watch: Watch, check: Crawl, outcome: Outcome) -> None:
    watch.checked_at = timezone.now()
    # Counted from this check's start, so that missed checks are not made up.
    left = timedelta(seconds=watch.every) - (watch.checked_at - check.created_at)
    watch.due_at = database_now() + max(left, timedelta())
    if check.state == CrawlState.CANCELLED:
        return
    is_first = not watch.baseline_json
    if isinstance(outcome, Findings) and outcome.doubt and (outcome.changes or is_first):
        digest = digest_of(json.loads(outcome.baseline_json))
        if digest != watch.unconfirmed:
            watch.unconfirmed = digest
            outcome = CheckFailed(f"{outcome.doubt} It counts if the next check reads the same.")
    if isinstance(outcome, CheckFailed):
        watch.failures, watch.failure = watch.failures + 1, str(outcome)
        watch.is_failure_unannounced |= watch.failures == FAILING_AFTER
        return
    watch.failures, watch.failure, watch.unconfirmed = 0, "", ""
    watch.last_good_check = check
    watch.baseline_json = outcome.baseline_json
    Change.objects.bulk_create(outcome.changes, batch_size=100)


def _announce(watch: Watch) -> None:
    unannounced = watch.changes.filter(is_announced=False)
    while batch := list(unannounced[:100]):
        for change in batch:
            send_safely(watch_changed, Watch, watch=watch, change=change)
            watch.changes.filter(pk=change.pk).update(is_announced=True)
    if watch.is_failure_unannounced:
        send_safely(watch_failing, Watch, watch=watch)
        Watch.objects.filter(pk=watch.pk).update(is_failure_unannounced=False)
