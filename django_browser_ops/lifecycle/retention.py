"""Deleting old operations, learned selectors and actors."""

from datetime import datetime, timedelta
from itertools import islice

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from django_browser_ops import storage
from django_browser_ops.models import (
    Actor,
    Approval,
    CrawlPage,
    Invocation,
    LearnedSelectors,
    Operation,
)
from django_browser_ops.models.approval import INVOCABLE, OPEN
from django_browser_ops.models.states import SETTLED, State

BATCH = 500
LONGEST_TRANSACTION = timedelta(days=1)
"""A younger upload that has no operation may belong to a transaction that is still open."""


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
    old = old.exclude(Exists(CrawlPage.objects.filter(operation=OuterRef("pk"))))
    deleted = 0
    while batch := list(old.values_list("pk", flat=True)[:BATCH]):
        Operation.objects.filter(pk__in=batch).only("request_json").delete()
        deleted += len(batch)
    LearnedSelectors.objects.filter(learned_at__lt=cutoff).delete()
    _prune_actors()
    _prune_uploads(min(cutoff, timezone.now() - LONGEST_TRANSACTION))
    return deleted


def _prune_uploads(cutoff: datetime) -> None:
    """Delete the files of proposals that were rolled back. Django has no hook for a rollback."""
    folders = storage.folders()
    while batch := set(islice(folders, BATCH)):
        stored = Operation.objects.filter(pk__in=batch).values_list("pk", flat=True)
        for operation_id in batch.difference(stored):
            storage.delete_uploads(operation_id, before=cutoff)


def _prune_actors() -> None:
    # Naming every state lets the lookup use the index that starts with it.
    operations = Operation.objects.filter(state__in=State.values, actor_id=OuterRef("pk"))
    idle = Actor.objects.exclude(Exists(operations)).order_by("pk")
    last = ""
    while batch := list(idle.filter(pk__gt=last).values_list("pk", flat=True)[:BATCH]):
        # The delete waits for a lease that has the row locked, so no two count slots at once.
        idle.filter(pk__in=batch).delete()
        last = batch[-1]
