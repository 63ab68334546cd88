"""The queries that choose the next operation. Each is an index lookup, at any table size.

An actor's operations start oldest first. A later one with a higher ``max_concurrent`` may overtake
one that waits for a slot, but only until the overtakers alone hold enough slots to keep it waiting.
So neither starves the other. An action that waits for its turn is passed over.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Now
from django.db.models.lookups import In
from django.utils import timezone

from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.prepared import Parameter, Prepared
from django_browser_ops.models import Operation, Presence
from django_browser_ops.models.states import HOLDING_A_SLOT, LEASED, SETTLED, UNCONFIRMED, State
from django_browser_ops.runtime.stand_in import own_pool

COURTESY = timedelta(seconds=1)
"""How long ``run`` leaves the last free slot to an older operation with the same limit."""


class Waiting(NamedTuple):
    """A reserved operation, as the four values that its queue message carries."""

    id: UUID
    actor_id: str
    run_id: str
    request_digest: str


class _Head(NamedTuple):
    """The oldest of an actor's reserved operations that have the same ``max_concurrent``."""

    created_at: datetime
    limit: int
    waiting: Waiting


def _holders_of(actor_id: str | Parameter) -> QuerySet[Any, Any]:
    # Only columns of the index: for any other, SQLite may choose to scan the table.
    held = Operation.objects.filter(state__in=HOLDING_A_SLOT, actor_id=actor_id)
    return held.values_list("state", "created_at")


_holders = Prepared(_holders_of)


def may_be_its_turn() -> Q:
    """Return the condition that an operation is not known to wait for another action."""
    # A scalar subquery is looked up by its key, and only for a row that is behind another.
    ahead = Subquery(Operation.objects.filter(pk=OuterRef("behind_id")).values("state"))
    has_ended = In(Coalesce(ahead, Value(State.CLOSED.value)), [each.value for each in SETTLED])
    return Q(behind_id=None) | Q(behind_until__lte=Now()) | Q(has_ended)


@Prepared
def _next_head(actor_id: Parameter, above: Parameter, pool: Parameter) -> QuerySet[Any, Any]:
    """The head with the lowest limit above a number, and the highest limit of any."""
    reserved = Operation.objects.filter(state=State.RESERVED, actor_id=actor_id)
    highest = Subquery(reserved.order_by("-max_concurrent").values("max_concurrent")[:1])
    line = reserved.filter(
        Q(worker="") | Q(worker=pool), may_be_its_turn(), max_concurrent__gt=above
    )
    line = line.order_by("max_concurrent", "created_at")
    return line.values_list(highest, "created_at", "max_concurrent", *Waiting._fields)[:1]


@Prepared
def _oldest_awaited(actor_id: Parameter, above: Parameter) -> QuerySet[Any, Any]:
    line = Operation.objects.filter(
        state=State.RESERVED, actor_id=actor_id, max_concurrent__gt=above, awaited_until__gt=Now()
    ).filter(may_be_its_turn())
    return line.order_by("created_at").values_list("created_at", "max_concurrent")[:1]


@Prepared
def _any_worker() -> QuerySet[Any, Any]:
    return Presence.objects.filter(expires_at__gt=Now()).values_list("name")[:1]


@Prepared
def _next_actor(after: Parameter) -> QuerySet[Any, Any]:
    reserved = Operation.objects.filter(state=State.RESERVED, actor_id__gt=after)
    return reserved.order_by("actor_id").values_list("actor_id")[:1]


class _Slots:
    """The slots that an actor holds, leaving out those leased by the worker ``except_by``."""

    def __init__(self, actor_id: str, *, except_by: str | None = None) -> None:
        self._actor_id = actor_id
        if except_by:
            self._holders = list(_holders_of(actor_id).exclude(state__in=LEASED, worker=except_by))
        else:
            self._holders = _holders.all(actor_id=actor_id)
        self.held = len(self._holders)
        self.unconfirmed = sum(state in UNCONFIRMED for state, _ in self._holders)

    def held_by_later_than(self, created_at: datetime) -> int:
        return sum(holder_created_at > created_at for _, holder_created_at in self._holders)

    def heads(self) -> list[_Head]:
        """Return the heads, oldest first, that can start once the running operations end.

        An unconfirmed session may keep its slot for ever, so what it blocks holds nothing up.
        """
        heads, limit = [], self.unconfirmed
        while row := _next_head.first(actor_id=self._actor_id, above=limit, pool=own_pool()):
            highest, created_at, limit, *message = row
            heads.append(_Head(created_at, limit, Waiting(*message)))
            if limit == highest:
                break
        return sorted(heads)


def slots_held(actor_id: str) -> int:
    return _Slots(actor_id).held


@borrowed_connections()
def next_of(actor_id: str, *, once_free: str | None = None) -> Waiting | None:
    """Return the actor's reserved operation that a worker should start now, if there is one.

    The slots that the worker named ``once_free`` has leased count as free.
    """
    slots = _Slots(actor_id, except_by=once_free)
    heads = slots.heads()
    if not heads or slots.held_by_later_than(heads[0].created_at) >= heads[0].limit:
        return None
    return next((head.waiting for head in heads if head.limit > slots.held), None)


@borrowed_connections()
def must_give_way(operation: Operation) -> bool:
    """Return whether ``run`` should hold this operation back, so that an older one can start.

    An older one counts only if a worker or another ``run`` is there to start it.
    """
    slots = _Slots(operation.actor_id)
    if _any_worker.first():
        oldest = next(iter(slots.heads()), None)
    else:
        oldest = _oldest_awaited.first(actor_id=operation.actor_id, above=slots.unconfirmed)
    if oldest is None:
        return False
    created_at, limit = oldest[:2]
    if created_at >= operation.created_at:
        return False
    if slots.held_by_later_than(created_at) >= limit:
        return True
    takes_its_slot = slots.held + 1 == limit
    # Among equals the wait is short, or run() would stand behind its actor's whole backlog.
    is_new = timezone.now() - operation.created_at < COURTESY
    return bool(takes_its_slot and (limit < operation.max_concurrent or is_new))


def waiting_actors(*, after: str = "") -> Iterator[str]:
    """Yield each actor that has a backlog, in order, starting past ``after`` and wrapping round."""
    seen = set()
    for cursor in dict.fromkeys([after, ""]):
        actor_id = cursor
        while (row := _next_actor.first(after=actor_id)) and (actor_id := row[0]) not in seen:
            seen.add(actor_id)
            yield actor_id
