import contextlib
import threading
from collections.abc import Iterator

from django.db import connections

from django_browser_ops.conf import conf
from django_browser_ops.egress.switch import clock
from django_browser_ops.errors import FencedOut
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.lifecycle.transactions import DATABASE_TROUBLE, connection, drop_connection

FENCE_CHECK_SECONDS = 0.5
CLEAN_UP_SECONDS = 20
"""How long past its deadline a lease is renewed. A backend that hangs then loses it."""


@contextlib.contextmanager
def heartbeat(lease: Lease) -> Iterator[None]:
    """Renew a lease beside the work, and throw its switch as soon as it is fenced."""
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
    switch, renew_every = lease.switch, conf.lease_seconds / 4
    renewed = clock()
    try:
        while not done.wait(min(FENCE_CHECK_SECONDS, renew_every)):
            if switch.lease_lapsed or switch.remaining < -CLEAN_UP_SECONDS:
                return
            due = (now := clock()) - renewed >= renew_every
            try:
                held = lease.renew() if due else lease.is_held()
            except DATABASE_TROUBLE:
                drop_connection()
                continue
            if not held:
                switch.trip(FencedOut("The operation was cancelled, or its lease ran out."))
                return
            if due:
                renewed = now
    finally:
        connections.close_all()
