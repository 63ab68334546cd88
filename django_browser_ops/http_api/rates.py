"""Holding each key to its requests a minute, over all web processes.

The count is in the key's row, since Django's default cache is not shared between processes. A
process reserves a second's worth of requests with each write, so most requests write nothing.
"""

import math
import threading
import time
from dataclasses import dataclass

from django.db.models import F
from django.utils import timezone

from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import lock, short_transaction
from django_browser_ops.models import ApiKey

WINDOW_SECONDS = 60
MAX_OVERDRAFT = 6_000
"""The requests in a window, beyond the rate, that may fetch the rest of an answer."""


@dataclass(slots=True)
class _Share:
    """The requests that this process has reserved in one window, and not yet served."""

    window_start: float
    left: int = 0


_shares: dict[str, _Share] = {}
_shares_lock = threading.Lock()


def admit(key: ApiKey) -> bool:
    """Count one request and record the key's use, or return ``False`` if it is over its rate."""
    if not _has_ended(key):
        if _spend_share(key):
            return True
        if key.window_requests >= conf.api_requests_per_minute:
            return False
    return _reserve_share(key.pk)


def overdraw(key: ApiKey) -> bool:
    """Count one request beyond the key's rate, or return ``False`` if it has made too many."""
    most = conf.api_requests_per_minute + MAX_OVERDRAFT
    with short_transaction():
        within = ApiKey.objects.filter(pk=key.pk, window_requests__lt=most)
        return bool(within.update(window_requests=F("window_requests") + 1))


def seconds_to_wait(key: ApiKey) -> int:
    """Return how long a key that was refused must wait for its next window."""
    key.refresh_from_db(fields=["window_start"])
    return max(math.ceil(key.window_start + WINDOW_SECONDS - time.time()), 1)


def _has_ended(key: ApiKey) -> bool:
    # A window far in the future was begun by a clock that has since been set back.
    return abs(time.time() - key.window_start) >= WINDOW_SECONDS


def _spend_share(key: ApiKey) -> bool:
    with _shares_lock:
        share = _shares.get(key.pk)
        if share is None or share.window_start != key.window_start or not share.left:
            return False
        share.left -= 1
        return True


def _reserve_share(key_id: str) -> bool:
    """Reserve this request and a few more. Returns ``False`` if the window has none left."""
    limit = conf.api_requests_per_minute
    with short_transaction():
        if (key := lock(ApiKey.objects.filter(pk=key_id))) is None:
            return False
        if _has_ended(key):
            key.window_start, key.window_requests = time.time(), 0
        size = min(math.ceil(limit / WINDOW_SECONDS), limit - key.window_requests)
        if size <= 0:
            return _spend_share(key)  # Another thread may have reserved the last share just now.
        key.window_requests += size
        key.last_used_at = timezone.now()
        key.save(update_fields=["window_start", "window_requests", "last_used_at"])
    with _shares_lock:
        if key_id not in _shares or _shares[key_id].window_start != key.window_start:
            _shares[key_id] = _Share(key.window_start)
        _shares[key_id].left += size - 1
    return True
