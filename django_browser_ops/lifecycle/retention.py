"""Deleting old operations and learned selectors."""

from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from django_browser_ops.models import Approval, LearnedSelectors, Operation
from django_browser_ops.models.approval import OPEN
from django_browser_ops.models.states import SETTLED

BATCH = 500


def prune(older_than: timedelta) -> int:
    """Delete settled operations that finished this long ago, a short transaction at a time.

    One whose ``operation_finished`` is still due stays until that has been sent. Selectors that
    were learned that long ago go too, since they hold words from pages.
    """
    cutoff = timezone.now() - older_than
    old = Operation.objects.filter(finished_at__lt=cutoff)
    old = old.filter(state__in=SETTLED, signal_due_at=None).order_by("finished_at")
    # A preview is the record of what was approved, so it goes only after its action has.
    needed = Q(operation__isnull=False) | OPEN
    old = old.exclude(Exists(Approval.objects.filter(needed, preview=OuterRef("pk"))))
    deleted = 0
    while batch := list(old.values_list("pk", flat=True)[:BATCH]):
        Operation.objects.filter(pk__in=batch).only("request_json").delete()
        deleted += len(batch)
    LearnedSelectors.objects.filter(learned_at__lt=cutoff).delete()
    return deleted
