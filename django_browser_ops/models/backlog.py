"""The queries that choose the next operations. Each is an index lookup, at any table size.

An actor's operations start oldest first. A later one with a higher ``max_concurrent`` may overtake
one that waits for a slot, but only until the overtakers alone hold enough slots to keep it waiting.
So neither starves the other. An action that waits for its turn is passed over.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import OuterRef, Q, QuerySet, Subquery, Value
from django.db.models.functions import Coalesce, Now
from django.db.models.lookups import In
from django.utils import timezone

from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.models import Operation, Presence
from django_browser_ops.models.operation import of_actors
from django_browser_ops.models.states import HOLDING_A_SLOT, SETTLED, UNCONFIRMED, Lane, State
from django_browser_ops.runtime.worker_pool import own_pool

COURTESY = timedelta(seconds=1)
"""How long ``run`` leaves the last free slot to an older operation with the same limit."""


class Waiting(NamedTuple):
    """A reserved operation, as far as choosing it needs. Sorting puts the oldest first."""

    created_at: datetime
    id: UUID
    actor_id: str
    lane: str
    max_concurrent: int
    has_own_limit: bool
    url: str


class _Holder(NamedTuple):
    """An operation that holds a slot."""

    state: str
    lane: str
    created_at: datetime


class Slots:
    """The slots that one actor holds.

    A limit that the host has set counts them all, and a default counts those of its own lane.
    """

    def __init__(self) -> None:
        self._holders: list[_Holder] = []

    @classmethod
    def of(cls, actor_ids: Collection[str]) -> dict[str, "Slots"]:
        slots: dict[str, Slots] = defaultdict(cls)
        held = of_actors(actor_ids, *HOLDING_A_SLOT)
        # Only columns of the index: for any other, SQLite may choose to scan the table.
        for actor_id, *holder in held.values_list("actor_id", *_Holder._fields):
            slots[actor_id]._holders.append(_Holder(*holder))
        return slots

    def held_against(self, waiting: Waiting | Operation) -> list[_Holder]:
        if waiting.has_own_limit:
            return self._holders
        return [each for each in self._holders if each.lane == waiting.lane]

    def admit(self, waiting: Waiting | Operation) -> bool:
        return len(self.held_against(waiting)) < waiting.max_concurrent

    def take(self, waiting: Waiting | Operation) -> None:
        self._holders.append(_Holder(State.STARTING, waiting.lane, waiting.created_at))

    def may_come_free_for(self, waiting: Waiting) -> bool:
        """An unconfirmed session may keep its slot for ever, so what it blocks holds nothing up."""
        unconfirmed = sum(each.state in UNCONFIRMED for each in self.held_against(waiting))
        return unconfirmed < waiting.max_concurrent

    def are_held_by_overtakers_of(self, waiting: Waiting) -> bool:
        later = sum(each.created_at > waiting.created_at for each in self.held_against(waiting))
        return later >= waiting.max_concurrent


def may_be_its_turn() -> Q:
    """Return the condition that an operation is not known to wait for another action."""
    # A scalar subquery is looked up by its key, and only for a row that is behind another.
    ahead = Subquery(Operation.objects.filter(pk=OuterRef("behind_id")).values("state"))
    has_ended = In(Coalesce(ahead, Value(State.CLOSED.value)), [each.value for each in SETTLED])
    return Q(behind_id=None) | Q(behind_until__lte=Now()) | Q(has_ended)


def startable(actor_id: str, room: Mapping[str, int], only: Q | None = None) -> list[Waiting]:
    """Return the actor's operations that may start now, oldest first.

    Args:
        actor_id: The actor.
        room: The most that are wanted of each lane.
        only: A further condition on them.
    """
    if not (line := _line(actor_id, room, only or Q())):
        return []
    slots, left = Slots.of([actor_id])[actor_id], dict(room)
    chosen, overtaken = [], dict[str, Waiting]()
    for waiting in line:
        # One with a default limit waits only for its own lane, so it holds up no other.
        ahead = (each for each in overtaken.values() if _competes(waiting, each))
        if not left[waiting.lane] or any(map(slots.are_held_by_overtakers_of, ahead)):
            continue
        if slots.admit(waiting):
            slots.take(waiting)
            chosen.append(waiting)
            left[waiting.lane] -= 1
        elif slots.may_come_free_for(waiting):
            overtaken.setdefault(waiting.lane, waiting)
    return chosen


@borrowed_connections()
def next_of(actor_id: str) -> Waiting | None:
    """Return the actor's reserved operation that should start now, if there is one."""
    return next(iter(startable(actor_id, dict.fromkeys(Lane, 1))), None)


def must_give_way(operation: Operation) -> bool:
    """Return whether ``run`` should hold this operation back, so that an older one can start.

    An older one counts only if a worker or another ``run`` is there to start it.
    """
    if not _line(operation.actor_id, dict.fromkeys(Lane, 1), ~Q(pk=operation.pk)):
        return False
    has_workers = Presence.objects.filter(expires_at__gt=Now()).exists()
    only = Q() if has_workers else Q(awaited_until__gt=Now())
    slots = Slots.of([operation.actor_id])[operation.actor_id]
    line = _line(operation.actor_id, dict.fromkeys(Lane, 1), only)
    rivals = (each for each in line if _competes(operation, each) and slots.may_come_free_for(each))
    if (oldest := next(rivals, None)) is None or oldest.created_at >= operation.created_at:
        return False
    if slots.are_held_by_overtakers_of(oldest):
        return True
    takes_its_slot = len(slots.held_against(oldest)) + 1 == oldest.max_concurrent
    # Among equals the wait is short, or run() would stand behind its actor's whole backlog.
    is_new = timezone.now() - operation.created_at < COURTESY
    return takes_its_slot and (oldest.max_concurrent < operation.max_concurrent or is_new)


def anybody_waits() -> bool:
    # The order is that of the index, which PostgreSQL would pass over for a bare exists().
    reserved = Operation.objects.filter(state=State.RESERVED).order_by("lane")
    return reserved.values_list("lane").first() is not None


def waiting_actors(lane: str, *, after: str = "") -> Iterator[str]:
    """Yield each actor with a backlog in a lane, in order, from past ``after`` and round again."""
    reserved = Operation.objects.filter(state=State.RESERVED, lane=lane).order_by("actor_id")
    actors, seen = reserved.values_list("actor_id", flat=True), set()
    for actor_id in dict.fromkeys([after, ""]):
        while (found := actors.filter(actor_id__gt=actor_id).first()) and found not in seen:
            seen.add(actor_id := found)
            yield found


def _competes(later: Waiting | Operation, earlier: Waiting) -> bool:
    return earlier.has_own_limit or earlier.lane == later.lane


def _line(actor_id: str, room: Mapping[str, int], only: Q) -> list[Waiting]:
    """Return, oldest first, the first few reserved operations of each lane and limit."""
    reserved = Operation.objects.filter(state=State.RESERVED, actor_id=actor_id)
    reserved = reserved.filter(only, may_be_its_turn(), worker__in={"", own_pool().name})
    rows: QuerySet[Any, Any] = reserved.order_by("max_concurrent", "created_at")
    line: list[Waiting] = []
    for lane, count in room.items():
        limit = 0
        while count:
            above = rows.filter(lane=lane, max_concurrent__gt=limit)
            line += (
                found := [Waiting(*row) for row in above.values_list(*Waiting._fields)[:count]]
            )
            if len(found) < count:
                break
            limit = found[-1].max_concurrent
    return sorted(line)
