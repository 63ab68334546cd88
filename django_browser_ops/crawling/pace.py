"""The pace of each host, which holds across workers and crawls.

A page gets an operation only when its host's turn has come, so it holds no slot while it waits.
That operation may start late, so it takes the turn again just before it sends its request.
"""

import contextlib
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from django_browser_ops.db.clock import database_now
from django_browser_ops.db.transactions import short_transaction, write_first
from django_browser_ops.models import Host

PAUSING_STATUSES = (429, 503)
LONGEST_PAUSE = 3_600
LONGEST_WAIT_IN_A_SLOT = timedelta(seconds=1)


def reserve_turn(name: str, delay: float, now: datetime) -> datetime | None:
    """Take the host's turn for a new operation. If it has not come, return when it may."""
    lead = LONGEST_WAIT_IN_A_SLOT / 2  # Or the time that leasing takes would add to each delay.
    free = Host.objects.filter(pk=name, reserved_until__lte=now, started_until__lte=now + lead)
    if free.update(reserved_until=now + timedelta(seconds=delay)):
        return None
    times = {"reserved_until": now + timedelta(seconds=delay), "started_until": now}
    host, is_new = Host.objects.get_or_create(pk=name, defaults=times)
    return None if is_new else max(host.reserved_until, host.started_until - lead)


def start_turns(wanted: Sequence[tuple[str, float]]) -> list[float | None]:
    """Take a turn for each host and delay, and return when its request may be sent.

    The times are on ``time.monotonic``. One that is too far off is ``None``, and takes no turn.
    """
    starts: list[float | None] = []
    with short_transaction():
        write_first()
        rows = Host.objects.filter(pk__in={name for name, _ in wanted}).order_by("pk")
        free_at = dict(rows.select_for_update().values_list("pk", "started_until"))
        now, here = database_now(), time.monotonic()
        for name, delay in wanted:
            wait = max(free_at.get(name, now), now) - now
            is_soon = wait <= LONGEST_WAIT_IN_A_SLOT
            starts.append(here + wait.total_seconds() if is_soon else None)
            if is_soon:
                free_at[name] = now + wait + timedelta(seconds=delay)
        hosts = [Host(name, now, until) for name, until in free_at.items()]
        Host.objects.bulk_create(
            hosts, update_conflicts=True, unique_fields=["name"], update_fields=["started_until"]
        )
    return starts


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
