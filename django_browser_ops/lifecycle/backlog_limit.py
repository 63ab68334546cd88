"""Refusing an actor's new work once ``MAX_BACKLOG`` of its operations wait.

Counting a long backlog is slow, so it is not counted each time. Whichever process reserves an
operation also writes an event, and events are numbered in order. So a backlog that had room for
``n`` more cannot be full until ``n`` more events have been written.
"""

from typing import NamedTuple

from django_browser_ops.conf import conf
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.models import Event
from django_browser_ops.models.operation import of_actors
from django_browser_ops.models.states import State

LONG_BACKLOG = 1_000
"""A shorter backlog is counted each time."""
RECOUNT_AFTER_EVENTS = 1_000
"""A count misses what open transactions have reserved, so it is not trusted for long."""


class _Room(NamedTuple):
    """The numbers of the events during which an actor's backlog stays within a limit."""

    events: range
    limit: int


_rooms: dict[str, _Room] = {}


def backlog_of(actor_id: str) -> int:
    return of_actors([actor_id], State.RESERVED).count()


def check_backlog(actor_id: str, reservation: Event) -> None:
    """Raise ``BudgetExhausted`` if the reservation, just saved, took the backlog past the limit."""
    limit = conf.max_backlog
    if (room := _rooms.get(actor_id)) and room.limit == limit and reservation.pk in room.events:
        return
    _rooms.pop(actor_id, None)
    waiting = backlog_of(actor_id)
    if waiting > limit:
        raise BudgetExhausted(
            f"Actor {actor_id!r} already has a backlog of {limit:,} waiting operations, which is "
            'BROWSER_OPS["MAX_BACKLOG"]. Try again when some have run.',
            retryable=True,
        )
    if waiting >= LONG_BACKLOG:
        first = reservation.pk + 1
        events = range(first, first + min(limit - waiting, RECOUNT_AFTER_EVENTS))
        _rooms[actor_id] = _Room(events, limit)
