"""The queries that choose the next operation. Each is an index lookup, at any table size.

An actor's operations start oldest first. A later one with a higher ``max_concurrent`` may overtake
one that waits for a slot, but only until the overtakers alone hold enough slots to keep it waiting.
So neither starves the other.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple
from uuid import UUID

from django.db.models import Exists, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.models import Operation, Presence
from django_browser_ops.models.states import HOLDING_A_SLOT, LEASED, UNCONFIRMED, State

COURTESY = timedelta(seconds=1)
"""How long ``run`` leaves the last free slot to an older operation with the same limit."""


class Waiting(NamedTuple):
    """A reserved operation, as the four values that its queue message carries."""

    id: UUID
    actor_id: str
    run_id: str
    request_digest: str


class _Slots:
    """The slots that an actor holds, leaving out those leased by the worker ``except_by``."""

    def __init__(self, actor_id: str, *, except_by: str | None = None) -> None:
        held = Operation.objects.filter(state__in=HOLDING_A_SLOT, actor_id=actor_id)
        if except_by:
            held = held.exclude(state__in=LEASED, worker=except_by)
        self._actor_id = actor_id
        self._holders = list(held.values_list("state", "created_at"))
        self.held = len(self._holders)

    def held_by_later_than(self, created_at: datetime) -> int:
        return sum(holder_created_at > created_at for _, holder_created_at in self._holders)

    def line(self) -> QuerySet[Operation]:
        """Return the reserved operations, oldest first, that can start once the running ones end.

        An unconfirmed session may keep its slot for ever, so what it blocks holds nothing up.
        """
        unconfirmed = sum(state in UNCONFIRMED for state, _ in self._holders)
        return Operation.objects.filter(
            state=State.RESERVED, actor_id=self._actor_id, max_concurrent__gt=unconfirmed
        ).order_by("created_at")


def slots_held(actor_id: str) -> int:
    return Operation.objects.filter(state__in=HOLDING_A_SLOT, actor_id=actor_id).count()


@borrowed_connections()
def next_of(actor_id: str, *, once_free: str | None = None) -> Waiting | None:
    """Return the actor's reserved operation that a worker should start now, if there is one.

    The slots that the worker named ``once_free`` has leased count as free.
    """
    slots = _Slots(actor_id, except_by=once_free)
    line = slots.line().values_list("max_concurrent", "created_at", *Waiting._fields)
    if (found := line.first()) is None:
        return None
    limit, created_at = found[:2]
    if slots.held_by_later_than(created_at) >= limit:
        return None
    if slots.held >= limit:
        found = line.filter(max_concurrent__gt=slots.held).first()
    return Waiting(*found[2:]) if found else None


@borrowed_connections()
def must_give_way(operation: Operation) -> bool:
    """Return whether ``run`` should hold this operation back, so that an older one can start.

    An older one counts only if a worker or another ``run`` is there to start it.
    """
    slots = _Slots(operation.actor_id)
    attended = Q(awaited_until__gt=Now()) | Exists(Presence.objects.filter(expires_at__gt=Now()))
    older = slots.line().filter(attended, created_at__lt=operation.created_at)
    if (oldest := older.values_list("max_concurrent", "created_at").first()) is None:
        return False
    limit, created_at = oldest
    if slots.held_by_later_than(created_at) >= limit:
        return True
    takes_its_slot = slots.held + 1 == limit
    # Among equals the wait is short, or run() would stand behind its actor's whole backlog.
    is_new = timezone.now() - operation.created_at < COURTESY
    return bool(takes_its_slot and (limit < operation.max_concurrent or is_new))


def waiting_actors(*, after: str = "") -> Iterator[str]:
    """Yield each actor that has a backlog, in order, starting past ``after`` and wrapping round."""
    yield from _actors_between(after, None)
    if after:
        yield from _actors_between("", after)


def _actors_between(cursor: str, last: str | None) -> Iterator[str]:
    reserved = Operation.objects.filter(state=State.RESERVED).order_by("actor_id")
    actors = reserved.values_list("actor_id", flat=True)
    if last is not None:
        actors = actors.filter(actor_id__lte=last)
    while actor_id := actors.filter(actor_id__gt=cursor).first():
        yield actor_id
        cursor = actor_id
