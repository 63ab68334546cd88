"""The queries that choose the next operation. Each is an index lookup, at any table size."""

from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

from django_browser_ops.models import Operation
from django_browser_ops.models.states import HOLDING_A_SLOT, LEASED, State


class Waiting(NamedTuple):
    """A reserved operation, as the four values that its queue message carries."""

    id: UUID
    actor_id: str
    run_id: str
    request_digest: str


def slots_held(actor_id: str, *, except_by: str | None = None) -> int:
    """Count the actor's slots in use, leaving out those leased by the worker ``except_by``."""
    held = Operation.objects.filter(state__in=HOLDING_A_SLOT, actor_id=actor_id)
    return (held.exclude(state__in=LEASED, worker=except_by) if except_by else held).count()


def next_of(actor_id: str, *, once_free: str | None = None) -> Waiting | None:
    """Return the actor's oldest reserved operation for which a slot is free.

    The slots that the worker named ``once_free`` has leased count as free.
    """
    held = slots_held(actor_id, except_by=once_free)
    ready = Operation.objects.filter(
        state=State.RESERVED, actor_id=actor_id, max_concurrent__gt=held
    )
    found = ready.order_by("created_at").values_list(*Waiting._fields).first()
    return Waiting(*found) if found else None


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
