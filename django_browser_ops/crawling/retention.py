"""Deleting old crawls, cancelled watches and a watch's older history."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet

from django_browser_ops.db.clock import database_now
from django_browser_ops.models import Crawl, CrawlPage, Host, Operation, Watch
from django_browser_ops.models.states import SETTLED
from django_browser_ops.models.watch import KEPT_CHANGES

KEPT_CHECKS = 10
BATCH = 500


def prune(cutoff: datetime) -> None:
    """Delete the crawls that ended before a time, each whole. Their operations are then free to go.

    An active watch keeps its baseline and its changes, however old they are.
    """
    for pk in list(_wrapped_up().filter(finished_at__lt=cutoff).values_list("pk", flat=True)):
        _delete(Crawl(pk=pk))
    Watch.objects.filter(cancelled_at__lt=cutoff, checks=None).delete()
    long_ago = database_now() - timedelta(hours=1)
    Host.objects.filter(reserved_until__lt=long_ago, started_until__lt=long_ago).delete()


def trim_history(watch: Watch) -> None:
    """Delete a watch's older changes, and its older checks with their operations."""
    changes = watch.changes.filter(is_announced=True)
    if old := list(changes.order_by("-pk").values_list("pk", flat=True)[KEPT_CHANGES:]):
        changes.filter(pk__in=old).delete()
    for check in _wrapped_up().filter(watch=watch).order_by("-created_at")[KEPT_CHECKS - 1 :]:
        own = list(check.pages.exclude(operation=None).values_list("operation", flat=True))
        _delete(check)
        operations = Operation.objects.filter(state__in=SETTLED, signal_due_at=None)
        # Another crawl may have taken one over, with max_age.
        unused = operations.exclude(Exists(CrawlPage.objects.filter(operation=OuterRef("pk"))))
        for start in range(0, len(own), BATCH):
            unused.filter(pk__in=own[start : start + BATCH]).only("request_json").delete()


def _wrapped_up() -> QuerySet[Crawl]:
    return Crawl.objects.filter(finished_at__isnull=False, wrap_up_at=None)


def _delete(crawl: Crawl) -> None:
    while batch := list(crawl.pages.values_list("pk", flat=True)[:BATCH]):
        CrawlPage.objects.filter(pk__in=batch).delete()
    Crawl.objects.filter(pk=crawl.pk).delete()
