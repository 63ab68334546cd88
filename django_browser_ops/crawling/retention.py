"""Deleting old crawls, cancelled watches and a watch's older history."""

from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from django_browser_ops.db.batches import batches
from django_browser_ops.db.clock import database_now
from django_browser_ops.models import Crawl, CrawlPage, EarlierPage, Host, Operation, Watch
from django_browser_ops.models.states import SETTLED
from django_browser_ops.models.watch import KEPT_CHANGES

KEPT_CHECKS = 10
BATCH = 500
_MARGIN = timedelta(minutes=1)


def prune(cutoff: datetime) -> None:
    """Delete the crawls that ended before a time, each whole. Their operations are then free to go.

    A watch keeps its baseline, its changes and its last good check, however old they are.
    """
    kept = Watch.objects.exclude(cancelled_at__lt=cutoff).filter(last_good_check=OuterRef("pk"))
    old = _wrapped_up().filter(finished_at__lt=cutoff).exclude(Exists(kept))
    for pk in list(old.values_list("pk", flat=True)):
        _delete(Crawl(pk=pk))
    Watch.objects.filter(cancelled_at__lt=cutoff, checks=None).delete()
    long_ago = database_now() - timedelta(hours=1)
    Host.objects.filter(reserved_until__lt=long_ago, started_until__lt=long_ago).delete()


def trim_history(watch: Watch) -> None:
    """Delete a watch's older changes, and its older checks with their operations."""
    changes = watch.changes.exclude(is_wanted=True, is_announced=False)
    for newest_old in changes.order_by("-pk").values_list("pk", flat=True)[KEPT_CHANGES:][:1]:
        # One check of a site may find more, and they stay until the next.
        check = watch.last_good_check
        is_older = Q(created_at__lt=check.created_at) if check else Q()
        changes.filter(is_older, pk__lte=newest_old).delete()
    for check in _wrapped_up().filter(watch=watch).order_by("-created_at")[KEPT_CHECKS - 1 :]:
        if check.pk != watch.last_good_check_id:
            delete_with_results(check)


def delete_with_results(crawl: Crawl) -> None:
    """Delete a crawl, and its settled operations unless another crawl uses them."""
    # Operations have no index by crawl. Workers' clocks may differ, hence the margin.
    start, end = crawl.created_at, crawl.finished_at or timezone.now()
    during = Operation.objects.filter(created_at__range=(start - _MARGIN, end + _MARGIN))
    ids = set(during.filter(crawl_id=crawl.pk).values_list("pk", flat=True))
    for pages in (crawl.pages, crawl.earlier_pages):  # These may be from crawls that are gone.
        ids.update(pages.exclude(operation=None).values_list("operation", flat=True))
    _delete(crawl)
    unused = Operation.objects.filter(
        ~Exists(Crawl.objects.filter(pk=OuterRef("crawl_id"))),
        ~Exists(CrawlPage.objects.filter(operation=OuterRef("pk"))),
        ~Exists(EarlierPage.objects.filter(operation=OuterRef("pk"))),
        crawl_id__isnull=False,
        state__in=SETTLED,
        signal_due_at=None,
    )
    for batch in batches(ids):
        unused.filter(pk__in=batch).only("request_json").delete()


def _wrapped_up() -> QuerySet[Crawl]:
    return Crawl.objects.filter(finished_at__isnull=False, wrap_up_at=None)


def _delete(crawl: Crawl) -> None:
    for model in (CrawlPage, EarlierPage):
        while batch := list(model.objects.filter(crawl=crawl).values_list("pk", flat=True)[:BATCH]):
            model.objects.filter(pk__in=batch).delete()
    Crawl.objects.filter(pk=crawl.pk).delete()
