"""One at a time: actions that share a session on a site run in the order of their turns.

A turn lasts until its operation is settled, so nothing has to be released, and a killed worker's
turn ends when the reaper has closed its session. Which session an action uses is known for certain
only from its context, so ``take`` has the last word, after the lease and before any session starts.
"""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q, QuerySet, Subquery
from django.db.models.functions import Now

from django_browser_ops.db.transactions import write_first
from django_browser_ops.models import MAX_ID_LENGTH, Approval, Operation, Turn
from django_browser_ops.models.backlog import may_be_its_turn
from django_browser_ops.models.states import SETTLED, UNSETTLED, State
from django_browser_ops.values.sites import site_of


def actor_mark(actor_id: str) -> str:
    """Return the mark that all of an actor's sessions have, since they may be of one account."""
    return f"actor {actor_id}"


def join(action: Operation, approval: Approval) -> None:
    """Put a new action at the end of its site's line, with what is known of its session."""
    preview, login = approval.preview.result, action.request.login or ""
    site = site_of((preview and preview.final_url) or action.url)[-MAX_ID_LENGTH:]
    marks = [actor_mark(action.actor_id)] if login else []
    if last_use := approval.turns.filter(operation__state__in=UNSETTLED).last():
        marks = last_use.marks or marks
    Turn.objects.create(operation=action, approval=approval, site=site, login=login, marks=marks)
    if marks:
        must_wait(action)  # Now, so that no worker has to find it out on its way to other work.


def must_wait(action: Operation) -> bool:
    """Return whether an action is known to be behind another. If so, workers pass it over."""
    turn = Turn.awaited_by(action.pk)
    if turn is None or (ahead := turn.ahead()) is None:
        return False
    # Either approval's expiry ends the wait, unless the action ahead is under way.
    untaken = [each.pk for each in (turn, ahead) if not each.is_taken]
    expiry = Approval.objects.filter(turns__in=untaken).order_by("expires_at").values("expires_at")
    row = Operation.objects.filter(pk=action.pk)
    row.update(behind_id=ahead.operation_id, behind_until=Subquery(expiry[:1]))
    return True


def take(action: Operation, marks: Collection[str]) -> bool:
    """Return whether a leased action with these marks may start. Call it in a transaction."""
    own = Turn.objects.filter(operation=action.pk)
    if not marks:
        own.update(marks=[], is_identified=True)
        return True
    _lock(Turn.objects.filter(site=Subquery(own.values("site"))))
    if (turn := Turn.awaited_by(action.pk)) is None:
        return True  # It was let through before, or the check of its approval is about to end it.
    Turn.objects.filter(site=turn.site, operation__state__in=SETTLED).delete()
    _alike(turn).update(marks=sorted(marks), is_identified=True)
    if must_wait(action) or turn.earlier.filter(is_identified=False).exists():
        return False
    own.update(is_taken=True)
    return True


def unidentified_before(action: Operation) -> Turn | None:
    """Return an earlier turn on the action's site whose session is not known yet."""
    turn = Turn.awaited_by(action.pk)
    return turn and turn.earlier.filter(is_identified=False).select_related("operation").first()


def identify(turn: Turn, marks: Collection[str]) -> None:
    """Record the marks of another action's session. Call it in a transaction."""
    _lock(Turn.objects.filter(site=turn.site))
    _alike(turn).filter(is_identified=False).update(marks=sorted(marks), is_identified=True)


def look_again(approval: Approval) -> None:
    """End the wait of a revoked approval's actions, and of the actions that are behind them."""
    revoked = approval.turns.filter(is_taken=False).values("operation")
    line = Turn.objects.filter(site__in=approval.turns.values("site")).values("operation")
    waiting = Operation.objects.filter(pk__in=line, state=State.RESERVED)
    waiting.filter(Q(pk__in=revoked) | Q(behind_id__in=revoked)).update(behind_until=Now())


def actors_behind(action_id: UUID) -> set[str]:
    """Return the actors of the actions on this one's site that need be passed over no longer."""
    site = Turn.objects.filter(operation=action_id).values("site")
    line = Turn.objects.filter(site__in=site).values("operation")
    behind = Operation.objects.filter(pk__in=line, state=State.RESERVED, behind_id__isnull=False)
    return set(behind.filter(may_be_its_turn()).values_list("actor_id", flat=True))


def _alike(turn: Turn) -> QuerySet[Turn]:
    """Return the turns not yet taken for which the context factory is asked the same question."""
    action = turn.operation
    same = {"operation__actor_id": action.actor_id, "operation__run_id": action.run_id}
    return Turn.objects.filter(site=turn.site, login=turn.login, is_taken=False, **same)


def _lock(turns: QuerySet[Turn]) -> None:
    """Lock a site's turns. Two callers exclude each other, since one sees the other's own turn."""
    write_first()
    list(turns.select_for_update().order_by("pk").values_list("pk"))
