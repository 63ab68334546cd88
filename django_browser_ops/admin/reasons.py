"""Why an operation, a crawl, a watch or an approval is in its state, and what to do about it."""

from django.db.models.functions import Now
from django.utils import timezone

from django_browser_ops.admin.presentation import duration
from django_browser_ops.models import Approval, Crawl, Operation, Watch
from django_browser_ops.models.backlog import Slots
from django_browser_ops.models.crawl_states import CrawlState, WatchState
from django_browser_ops.models.operation import LEASE_EXPIRED, WAITS_ITS_TURN
from django_browser_ops.models.states import LEASED, SETTLED, UNCONFIRMED, Decision, Lane, State
from django_browser_ops.monitoring import live_workers

_NO_WORKER = "It waits, and no worker is alive. Start one: “manage.py runbrowserworker”."


def why_waiting(operation: Operation) -> str:
    """Return why an operation is not progressing and what to do, or an empty string."""
    if operation.state == State.RESERVED:
        if ahead := operation.waits_for:
            return f"{WAITS_ITS_TURN} It follows operation {ahead}."
        held = len(Slots.of([operation.actor_id])[operation.actor_id].held_against(operation))
        if held >= operation.max_concurrent:
            return f"It waits for a slot: its actor holds {held} of {operation.max_concurrent}."
        return _about_workers() or "It waits for its turn. A worker has room, and takes it next."
    if operation.state in UNCONFIRMED:
        return (
            "Its session is not confirmed closed, so it holds one of its actor's slots. Workers "
            "keep asking the backend. Reconcile asks now; if the backend can never tell, see for "
            "yourself and confirm it closed."
        )
    if Operation.objects.filter(LEASE_EXPIRED, pk=operation.pk).exists():
        return "Its worker has gone silent, and no other has noticed yet. Reconcile it."
    return ""


def why_crawl_waits(job: Crawl) -> str:
    """Return why a running crawl reads no page now, or an empty string."""
    if job.state != CrawlState.RUNNING:
        return ""
    for origin, until in job.pauses.items():
        left = duration(max((until - timezone.now()).total_seconds(), 0))
        host = origin.partition("://")[2]
        return f"{host} is paused: it answered 429 or 503. Its pages go on in {left}."
    own = Operation.objects.filter(actor_id=job.actor_id, crawl_id=job.pk)
    if own.filter(state__in=[State.STARTING, State.ACTIVE]).exclude(LEASE_EXPIRED).exists():
        return ""
    return _about_workers()


def why_watch_waits(job: Watch) -> str:
    if job.state != WatchState.ACTIVE:
        return ""
    if job.running_check and (check := Crawl.objects.filter(pk=job.running_check).first()):
        return why_crawl_waits(check)
    return _about_workers() if Watch.objects.filter(pk=job.pk, due_at__lte=Now()).exists() else ""


def situation_of(approval: Approval) -> str:
    """Return what an approval is waiting for, or why nothing more will come of it."""
    preview, action = approval.preview, approval.operation
    if action and action.outcome:
        return ""
    if approval.state in (Decision.REJECTED, Decision.REVOKED):
        return "It is revoked. Its action has yet to end, and starts no step." if action else ""
    if approval.has_expired() and not approval.action_was_deleted:
        what = "nothing more is done" if approval.approved_by else "it can no longer be approved"
        return f"It has expired, so {what}. The steps must be proposed again."
    if action:
        return f"It is approved. {why_waiting(action) or 'A worker is taking the steps.'}"
    if not preview.outcome:
        reason = why_waiting(preview)
        return f"A worker has yet to open the page. Nothing can be approved until it has. {reason}"
    if approval.is_standing and approval.state == Decision.APPROVED:
        # If the first is under way, the second may be waiting for it.
        waiting = approval.invocations.exclude(operation__state__in=SETTLED)[:2]
        for use in waiting:
            if reason := why_waiting(use.operation):
                return f"Use {use.number} has not ended. {reason}"
        if not approval.uses_left:
            return "All of its uses are taken."
        return "" if waiting else "It is approved. Nothing runs until code invokes it."
    return ""


def why_undecidable(approval: Approval) -> str:
    """Return why a decision is refused."""
    if approval.state in (Decision.REJECTED, Decision.REVOKED):
        return f"It was already {approval.state}, by {approval.decided_by}."
    if approval.action_was_deleted or (approval.operation and approval.operation.outcome):
        return f"It was approved by {approval.decided_by}, and its action has ended."
    if approval.has_expired():
        return "It has expired."
    if approval.state == Decision.APPROVED:
        return f"It was already approved, by {approval.decided_by}."
    return "Its preview has failed." if approval.preview.outcome else "Its preview is not ready."


def _about_workers() -> str:
    if not (workers := live_workers()):
        return _NO_WORKER
    running = Operation.objects.filter(state__in=LEASED, lane=Lane.BROWSER).count()
    if running >= sum(worker.concurrency for worker in workers):
        return (
            f"It waits because every worker is busy, with {running:,} in all. If that lasts, add a "
            "worker or raise --concurrency."
        )
    return ""
