"""Which operation goes next. Each query is a few steps down one index, at any table size."""

from collections.abc import Iterator
from typing import NamedTuple
from uuid import UUID

from django_browser_ops.lifecycle.probes import first_row
from django_browser_ops.lifecycle.states import HOLDING_A_SLOT, LEASED, State


def _state_in(*states: State) -> str:
    return "state IN ({})".format(", ".join(f"'{state}'" for state in states))


_RESERVED = _state_in(State.RESERVED)
_LEASED = _state_in(*LEASED)
_HOLDING_A_SLOT = _state_in(*HOLDING_A_SLOT)


class Waiting(NamedTuple):
    """All that a queue message says."""

    id: UUID
    actor_id: str
    run_id: str
    request_digest: str


def slots_held(actor_id: str, *, except_by: str | None = None) -> int:
    where, values = f"{_HOLDING_A_SLOT} AND actor_id = %s", [actor_id]
    if except_by:
        where += f" AND NOT ({_LEASED} AND worker = %s)"
        values.append(except_by)
    found = first_row("COUNT(*)", where, *values)
    return found[0] if found else 0


def next_of(actor_id: str, *, once_free: str | None = None) -> Waiting | None:
    """The actor's oldest operation that has a slot, now or once the named worker is done."""
    found = first_row(
        ", ".join(Waiting._fields),
        f"{_RESERVED} AND actor_id = %s AND max_concurrent > %s ORDER BY created_at LIMIT 1",
        actor_id,
        slots_held(actor_id, except_by=once_free),
    )
    return Waiting(UUID(str(found[0])), *found[1:]) if found else None


def has_backlog_over(actor_id: str, limit: int) -> bool:
    return bool(first_row("1", f"{_RESERVED} AND actor_id = %s LIMIT 1 OFFSET %s", actor_id, limit))


def is_anything_reserved() -> bool:
    return _actor_after("") is not None


def waiting_actors(*, after: str = "") -> Iterator[str]:
    """Each actor with a backlog, once, beginning with the one whose turn follows ``after``'s."""
    yield from _actors_between(after, None)
    if after:
        yield from _actors_between("", after)


def _actors_between(cursor: str, last: str | None) -> Iterator[str]:
    while actor_id := _actor_after(cursor, last):
        yield actor_id
        cursor = actor_id


def _actor_after(cursor: str, last: str | None = None) -> str | None:
    where, values = f"{_RESERVED} AND actor_id > %s", [cursor]
    if last is not None:
        where += " AND actor_id <= %s"
        values.append(last)
    found = first_row("actor_id", f"{where} ORDER BY actor_id LIMIT 1", *values)
    return found[0] if found else None
