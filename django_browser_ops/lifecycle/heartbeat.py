"""Keeping all of a process's leases alive, from one thread."""

import contextlib
import logging
import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence

from django.db import connections
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from django_browser_ops.conf import conf
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    connection,
    drop_connection,
    from_now,
    short_transaction,
)
from django_browser_ops.egress.switch import clock
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.models import Operation
from django_browser_ops.models.states import LEASED

logger = logging.getLogger(__name__)

FENCE_CHECK_SECONDS = 0.5
CLEAN_UP_SECONDS = 20
"""How long past its deadline a lease is renewed. A backend that hangs then loses it."""


class Heartbeat:
    """Renews leases, and trips the switch of any that is lost. It has no thread while idle."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Start with no leases, as a forked process must."""
        self._lock = threading.Lock()
        self._renewed_at: dict[Lease, float] = {}
        self._is_beating = False

    @contextlib.contextmanager
    def keeping(self, lease: Lease) -> Iterator[None]:
        """Keep a lease alive during this block."""
        if not connection().in_atomic_block:  # A test case's transaction: see `acquire_all`.
            with self._lock:
                self._renewed_at[lease] = clock()
                if not self._is_beating:
                    threading.Thread(target=self._run, name="heartbeat", daemon=True).start()
                    self._is_beating = True
        try:
            yield
        finally:
            with self._lock:
                self._renewed_at.pop(lease, None)

    def _run(self) -> None:
        while True:
            time.sleep(min(FENCE_CHECK_SECONDS, conf.lease_seconds / 4))
            with self._lock:
                if not (leases := dict(self._renewed_at)):
                    self._is_beating = False
                    break
            try:
                self._beat(leases)
            except DATABASE_TROUBLE:
                drop_connection()
            except Exception:
                logger.exception("Renewing leases failed.")
        connections.close_all()

    @borrowed_connections()
    def _beat(self, renewed_at: dict[Lease, float]) -> None:
        now = clock()
        living = [
            lease
            for lease in renewed_at
            if not lease.switch.lease_lapsed and lease.switch.remaining >= -CLEAN_UP_SECONDS
        ]
        # A count, since Python lets other threads run between any two rows that it reads.
        if living and _held(living).count() < len(living):
            held = set(_held(living).values_list("pk", flat=True))
            for lease in living:
                if lease.operation.pk not in held:
                    lease.lose()
            living = [lease for lease in living if lease.operation.pk in held]
        if any(now - renewed_at[lease] >= conf.lease_seconds / 4 for lease in living):
            renewed = renew(living)
            with self._lock:
                self._renewed_at |= {lease: now for lease in renewed if lease in self._renewed_at}


def renew(leases: Sequence[Lease]) -> list[Lease]:
    """Extend leases, and return those that were extended. One whose row is locked is left out."""
    lease_until = clock() + conf.lease_seconds
    free = _held(leases).select_for_update(skip_locked=True).values("pk")
    with short_transaction() if connection().vendor == "postgresql" else contextlib.nullcontext():
        rows = Operation.objects.filter(pk__in=free)
        count = rows.update(lease_expires_at=from_now(conf.lease_seconds))
    if count < len(leases):
        half = len(leases) // 2
        return renew(leases[:half]) + renew(leases[half:]) if count else []
    for lease in leases:
        lease.switch.renew(lease_until)
    for lease in leases:
        lease.record_usage()
    return list(leases)


def _held(leases: Sequence[Lease]) -> QuerySet[Operation]:
    by_fence = defaultdict(list)
    for lease in leases:
        by_fence[lease.operation.fence].append(lease.operation.pk)
    as_leased = Q()
    for fence, keys in by_fence.items():
        as_leased |= Q(fence=fence, pk__in=keys)
    return Operation.objects.filter(as_leased, state__in=LEASED, lease_expires_at__gt=Now())


heartbeat = Heartbeat()
os.register_at_fork(after_in_child=heartbeat.reset)
