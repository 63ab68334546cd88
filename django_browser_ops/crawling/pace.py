"""The pace of each host, which holds across workers and crawls.

A page gets an operation only when its host's turn has come, so it holds no slot while it waits.
That operation may start late, so it takes the turn again just before it sends its request.
"""

import contextlib
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from django.db.models import QuerySet

from django_browser_ops.db.prepared import Parameter, Prepared
from django_browser_ops.models import Host

PAUSING_STATUSES = (429, 503)
LONGEST_PAUSE = 3_600
LONGEST_WAIT_IN_A_SLOT = timedelta(seconds=1)


@Prepared
def _host(name: Parameter) -> QuerySet[Host]:
    return Host.objects.filter(pk=name)


def paused_until(name: str, now: datetime) -> datetime | None:
    host: Host | None = _host.first(name=name)
    return host.paused_until if host and host.paused_until > now else None


def reserve_turn(name: str, delay: float, now: datetime) -> datetime | None:
    """Take the host's turn for a new operation. If it has not come, return when it may."""
    if not delay:
        return paused_until(name, now)
    host = _locked(name, now)
    if (free_at := max(host.reserved_until, host.started_until, host.paused_until)) > now:
        return free_at
    Host.objects.filter(pk=name).update(reserved_until=now + timedelta(seconds=delay))
    return None


def start_turn(name: str, delay: float, now: datetime) -> datetime | None:
    """Return when an operation may send its request, or ``None`` if that is too far off."""
    host = _locked(name, now)
    start = max(host.started_until, now)
    if host.paused_until > now or start - now > LONGEST_WAIT_IN_A_SLOT:
        return None
    Host.objects.filter(pk=name).update(started_until=start + timedelta(seconds=delay))
    return start


def pause(name: str, seconds: float, now: datetime) -> None:
    until = max(_locked(name, now).paused_until, now + timedelta(seconds=seconds))
    Host.objects.filter(pk=name).update(paused_until=until)


def seconds_asked_by(retry_after: str) -> float | None:
    """Return the pause that a ``Retry-After`` header asks for, or ``None`` if it is not valid."""
    seconds = None
    with contextlib.suppress(ValueError, OverflowError):
        if retry_after.strip().replace(".", "", 1).isdecimal():
            seconds = float(retry_after)
        else:
            until = parsedate_to_datetime(retry_after)
            until = until if until.tzinfo else until.replace(tzinfo=UTC)
            seconds = (until - datetime.now(UTC)).total_seconds()
    return None if seconds is None else min(max(seconds, 0), LONGEST_PAUSE)


def _locked(name: str, now: datetime) -> Host:
    times = dict.fromkeys(["reserved_until", "started_until", "paused_until"], now)
    return Host.objects.select_for_update().get_or_create(pk=name, defaults=times)[0]
