"""Keeping a worker's ``Presence`` row up to date, for monitoring."""

import contextlib
import threading

from django.db import connections
from django.utils import timezone

from django_browser_ops.conf import conf
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    drop_connection,
    from_now,
)
from django_browser_ops.lifecycle.lease import worker_name
from django_browser_ops.models import Presence

FORGET_AFTER_SECONDS = 86_400


def stay_present(concurrency: int, stopped: threading.Event) -> None:
    """Show this worker in the overview until it stops, or for a lease's time after it dies."""
    own = Presence.objects.filter(pk=worker_name())
    # Written each time, because a restarted container reuses its host name and pid.
    facts = {"concurrency": concurrency, "started_at": timezone.now()}
    while not stopped.is_set():
        signs = facts | {"expires_at": from_now(conf.lease_seconds)}
        try:
            with borrowed_connections():
                if not own.update(**signs):
                    Presence.objects.create(name=worker_name(), **signs)
                    Presence.objects.filter(expires_at__lt=from_now(-FORGET_AFTER_SECONDS)).delete()
        except DATABASE_TROUBLE:
            drop_connection()
        stopped.wait(conf.lease_seconds / 3)
    with contextlib.suppress(*DATABASE_TROUBLE):
        own.delete()
    connections.close_all()
