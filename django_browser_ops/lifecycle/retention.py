"""Deleting old operations, learned selectors and actors."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from django_browser_ops.models import (
    Actor,
    Approval,
    CrawlPage,
    EarlierPage,
    Invocation,
    LearnedSelectors,
    Operation,
)
from django_browser_ops.models.approval import INVOCABLE, OPEN
from django_browser_ops.models.operation import of_actors
from django_browser_ops.models.states import SETTLED, State

BATCH = 500


def prune(older_than: timedelta) -> int:
    """Delete settled operations that finished this long ago, a short transaction at a time.

    One whose ``operation_finished`` is still due stays until that has been sent, and a crawl's
    page for as long as the crawl. Selectors that were learned that long ago go too, since they hold
    words from pages, and so do actors that have no operation left.
    """
    cutoff = timezone.now() - older_than
    old = Operation.objects.filter(finished_at__lt=cutoff)
    old = old.filter(state__in=SETTLED, signal_due_at=None).order_by("finished_at")
    # A preview is the record of what was approved, so it goes only after its action has.
    is_invoked = Exists(Invocation.objects.filter(approval=OuterRef("pk")))
    needed = Q(operation__isnull=False) | OPEN | INVOCABLE | Q(is_invoked)
    old = old.exclude(Exists(Approval.objects.filter(needed, preview=OuterRef("pk"))))
    for pages in (CrawlPage.objects, EarlierPage.objects):
        old = old.exclude(Exists(pages.filter(operation=OuterRef("pk"))))
    deleted = 0
    while batch := list(old.values_list("pk", flat=True)[:BATCH]):
        Operation.objects.filter(pk__in=batch).only("request_json").delete()
        deleted += len(batch)
    LearnedSelectors.objects.filter(learned_at__lt=cutoff).delete()
    _prune_actors()
    return deleted


def _prune_actors() -> None:
    operations = of_actors([OuterRef("pk")], *State)
    idle = Actor.objects.exclude(Exists(operations)).order_by("pk")
    last = ""
    while batch := list(idle.filter(pk__gt=last).values_list("pk", flat=True)[:BATCH]):
        # The delete waits for a lease that has the row locked, so no two count slots at once.
        idle.filter(pk__in=batch).delete()
        last = batch[-1]
