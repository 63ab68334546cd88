"""Keeping a lease alive while its work runs."""

import contextlib
import threading
from collections.abc import Iterator

from django_browser_ops.conf import conf
from django_browser_ops.db.heartbeat_connections import heartbeat_pool
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import DATABASE_TROUBLE, connection, drop_connection
from django_browser_ops.egress.switch import clock
from django_browser_ops.lifecycle.lease import Lease

FENCE_CHECK_SECONDS = 0.5
CLEAN_UP_SECONDS = 20
"""How long past its deadline a lease is renewed. A backend that hangs then loses it."""


@contextlib.contextmanager
def heartbeat(lease: Lease) -> Iterator[None]:
    """Renew a lease from a thread during this block, and trip its switch if the lease is lost."""
    if connection().in_atomic_block:  # A test case's transaction: see `acquire`.
        yield
        return
    done = threading.Event()
    thread = threading.Thread(target=_beat, args=(lease, done), name="heartbeat", daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join(FENCE_CHECK_SECONDS)


def _beat(lease: Lease, done: threading.Event) -> None:
    renewed, renew_every = clock(), conf.lease_seconds / 4
    pause = min(FENCE_CHECK_SECONDS, renew_every)
    if done.wait(pause):  # Quick work needs no connection.
        return
    with heartbeat_pool.lend_connection():
        while not lease.switch.lease_lapsed and lease.switch.remaining >= -CLEAN_UP_SECONDS:
            due = (now := clock()) - renewed >= renew_every
            try:
                with borrowed_connections():
                    is_held = lease.renew() if due else lease.is_held()
                if not is_held:
                    lease.lose()
                    return
                if due:
                    renewed = now
            except DATABASE_TROUBLE:
                drop_connection()
            if done.wait(pause):
                return
