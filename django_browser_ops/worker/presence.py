"""A worker's ``Presence`` row, for monitoring."""

from datetime import datetime

from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import from_now
from django_browser_ops.lifecycle.lease import worker_name
from django_browser_ops.models import Presence

FORGET_AFTER_SECONDS = 86_400


def show_presence(concurrency: int, started_at: datetime) -> None:
    """Show this worker in the overview for a lease's time."""
    # All is written each time, because a restarted container reuses its host name and pid.
    signs = {"concurrency": concurrency, "started_at": started_at}
    expires_at = from_now(conf.lease_seconds)
    if not Presence.objects.filter(pk=worker_name()).update(expires_at=expires_at, **signs):
        Presence.objects.create(name=worker_name(), expires_at=expires_at, **signs)
        Presence.objects.filter(expires_at__lt=from_now(-FORGET_AFTER_SECONDS)).delete()


def end_presence() -> None:
    Presence.objects.filter(pk=worker_name()).delete()
