"""Recording what a check has found, and announcing it."""

from datetime import timedelta

from django.utils import timezone

from django_browser_ops.crawling import retention
from django_browser_ops.crawling.scheduling import is_due_sooner
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.transactions import lock, short_transaction
from django_browser_ops.delivery.notices import note_change, note_failing
from django_browser_ops.models import Change, Crawl, Watch
from django_browser_ops.models.crawl_states import CrawlState, WatchState
from django_browser_ops.models.watch import FAILING_AFTER, READER_VERSION
from django_browser_ops.signals import send_safely, watch_changed, watch_failing
from django_browser_ops.watching import page_changes, site_changes
from django_browser_ops.watching.findings import Findings
from django_browser_ops.watching.readings import CheckFailed

CONFIRM_SECONDS = 30
"""How soon a check follows one whose change is held back."""


def conclude(check: Crawl) -> None:
    """Compare what a check read with the baseline, and send the signals. It may be repeated."""
    assert check.watch_id is not None
    if (watch := Watch.objects.filter(pk=check.watch_id).first()) is None:
        return
    # Only this check can change the baseline now, and a large diff is too slow to make in a lock.
    is_open = watch.running_check == check.pk and check.state != CrawlState.CANCELLED
    findings = _findings(watch, check) if is_open else None
    with short_transaction():
        if locked := lock(Watch.objects.filter(pk=watch.pk, running_check=check.pk)):
            watch = locked
            if watch.state != WatchState.CANCELLED:
                _schedule(watch, check, is_soon=bool(findings and findings.awaits_confirmation))
                if findings:
                    _record(watch, check, findings)
            watch.running_check = None
            watch.save()
    is_due_sooner.set()
    _announce(watch)
    retention.trim_history(watch)


def _findings(watch: Watch, check: Crawl) -> Findings:
    try:
        if watch.is_of_a_site:
            return site_changes.findings_of(watch, check)
        return page_changes.findings_of(watch, check)
    except CheckFailed as failure:
        return Findings(failure=str(failure))
    except TimeoutError:
        return Findings(failure="A pattern of ignore took too long. Make it simpler.")


def _schedule(watch: Watch, check: Crawl, *, is_soon: bool) -> None:
    watch.checked_at = timezone.now()
    # Counted from this check's start, so that missed checks are not made up.
    took = (watch.checked_at - check.created_at).total_seconds()
    if took > watch.every:
        watch.kept_interval = max(took, watch.kept_interval or 0)
    left = 0 if watch.is_recheck_wanted else max(watch.every - took, 0)
    watch.is_recheck_wanted = False
    if not watch.is_paused:
        seconds = min(left, CONFIRM_SECONDS) if is_soon else left
        watch.due_at = database_now() + timedelta(seconds=seconds)


def _record(watch: Watch, check: Crawl, findings: Findings) -> None:
    for name, value in findings.fields.items():
        setattr(watch, name, value)
    if findings.is_good:
        watch.last_good_check, watch.reader_version = check, READER_VERSION
    for change in Change.objects.bulk_create(findings.changes, batch_size=100):
        watch.changed_at = change.created_at
        if change.is_wanted:
            note_change(watch, change)
    watch.failure = findings.failure
    watch.failures = watch.failures + 1 if findings.failure else 0
    if watch.failures == FAILING_AFTER:
        watch.is_failure_unannounced = True
        note_failing(watch)


def _announce(watch: Watch) -> None:
    unannounced = watch.changes.filter(is_wanted=True, is_announced=False)
    while batch := list(unannounced[:100]):
        for change in batch:
            send_safely(watch_changed, Watch, watch=watch, change=change)
            watch.changes.filter(pk=change.pk).update(is_announced=True)
    if watch.is_failure_unannounced:
        send_safely(watch_failing, Watch, watch=watch)
        Watch.objects.filter(pk=watch.pk).update(is_failure_unannounced=False)
