"""Giving out leases, any number in one transaction."""

from collections.abc import Collection, Mapping
from typing import Literal
from uuid import UUID

from django.db.models import F
from django.utils import timezone

from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import connection, from_now, short_transaction, write_first
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.lifecycle import turns
from django_browser_ops.lifecycle.lease import Lease, worker_name
from django_browser_ops.lifecycle.transitions import event_of
from django_browser_ops.models import Actor, Event, Operation
from django_browser_ops.models.backlog import Slots
from django_browser_ops.models.states import SETTLED, State
from django_browser_ops.runtime.worker_pool import own_pool
from django_browser_ops.values.budget import LIMITS

Declined = Literal["missing", "cancelled", "terminal", "attached", "deferred"]
"""Why no lease was given. ``terminal``: the operation is closed. ``attached``: it was leased
before. ``deferred``: no slot or lock is free now, or it is not the action's turn, so ask again
later."""


def declined(operation: Operation | None) -> Declined | None:
    """Return why an operation cannot be leased even if its actor has a free slot, or ``None``."""
    if operation is None:
        return "missing"
    if operation.cancel_requested:
        return "cancelled"
    if operation.state in SETTLED:
        return "terminal"
    return None if operation.state == State.RESERVED else "attached"


def acquire(operation_id: UUID, actor_id: str) -> Lease | Declined:
    """Lease a reserved operation if its actor has a free slot, or return why it was declined."""
    if leases := acquire_all({operation_id: actor_id}, skip_locked=False):
        return leases[0]
    row = Operation.objects.filter(pk=operation_id).only("state", "cancel_requested")
    return declined(row.first()) or "deferred"


def acquire_all(actor_ids: Mapping[UUID, str], *, skip_locked: bool = True) -> list[Lease]:
    """Lease those of these operations that may start, in this order. Each names its actor."""
    # Inside a test case's transaction no other connection sees the row: none can renew the
    # lease, and none can take it away.
    unseen = connection().in_atomic_block
    seconds = LIMITS["max_seconds"].highest if unseen else conf.lease_seconds
    worker, leases = worker_name(), []
    with short_transaction():
        write_first()
        held = _hold_actors(set(actor_ids.values()), skip_locked=skip_locked)
        rows = Operation.objects.filter(pk__in=[pk for pk in actor_ids if actor_ids[pk] in held])
        found = {row.pk: row for row in rows.select_for_update(skip_locked=skip_locked)}
        slots = Slots.of(held)
        lease_until, started_at = clock() + seconds, timezone.now()
        for operation in filter(None, map(found.get, actor_ids)):
            if _may_start(operation, slots[operation.actor_id]):
                slots[operation.actor_id].take(operation)
                leases.append(Lease(operation, DeadMansSwitch(lease_until=lease_until)))
        if not (operations := [lease.operation for lease in leases]):
            return []
        changes = {"state": State.STARTING, "worker": worker, "started_at": started_at}
        Operation.objects.filter(pk__in=[each.pk for each in operations]).update(
            fence=F("fence") + 1, lease_expires_at=from_now(seconds), **changes
        )
        Event.objects.bulk_create(
            event_of(each, State.STARTING, f"Leased by {worker}", fence=each.fence + 1)
            for each in operations
        )
    for operation in operations:
        vars(operation).update(changes, fence=operation.fence + 1)
    return leases


def _may_start(operation: Operation, slots: Slots) -> bool:
    if declined(operation) or operation.worker not in ("", own_pool().name):
        return False
    return slots.admit(operation) and not (operation.kind == "act" and turns.must_wait(operation))


def _hold_actors(actor_ids: Collection[str], *, skip_locked: bool) -> set[str]:
    """Lock the rows of these actors, and return those that are held."""
    rows = Actor.objects.filter(pk__in=actor_ids).values_list("pk", flat=True)
    locking = rows.select_for_update(skip_locked=skip_locked)
    if len(held := set(locking.all())) == len(actor_ids):
        return held
    missing = sorted(set(actor_ids) - set(rows))
    Actor.objects.bulk_create([Actor(pk=each) for each in missing], ignore_conflicts=True)
    return set(locking.all())
