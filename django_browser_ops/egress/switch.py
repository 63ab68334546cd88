"""The dead man's switch, which stops a session at its deadline, on a cancel or a lost lease."""

import threading
import time

from django_browser_ops.errors import BrowserOpsError, BudgetExhausted, FencedOut

# Linux's monotonic clock stops while the machine is suspended. That of macOS does not.
_CLOCK = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)


def clock() -> float:
    """Return seconds on a monotonic clock that also counts time spent suspended."""
    return time.clock_gettime(_CLOCK)


class DeadMansSwitch:
    """Says whether a session may still work. Once it has gone off, it stays off.

    It needs no thread: every check compares the clock. So a process that was frozen past its lease
    finds that out before it does anything else.
    """

    def __init__(self, *, lease_until: float) -> None:
        self._lock = threading.RLock()
        self._started = clock()
        self._lease_until = lease_until
        self._max_seconds = float("inf")
        self._reason: BrowserOpsError | None = None

    @property
    def remaining(self) -> float:
        """Seconds until the deadline; negative after it."""
        return self._started + self._max_seconds - clock()

    @property
    def lease_lapsed(self) -> bool:
        return clock() >= self._lease_until

    @property
    def reason(self) -> BrowserOpsError | None:
        """Why the session must stop, or ``None`` while it may go on."""
        with self._lock:
            if self.lease_lapsed:
                self.trip(FencedOut("The worker's lease ran out."))
            elif self.remaining <= 0:
                limit = f"max_seconds={self._max_seconds:g}"
                self.trip(BudgetExhausted(f"The operation took over {limit}.", retryable=True))
            return self._reason

    def check(self) -> None:
        """Raise the reason if the switch has gone off."""
        if reason := self.reason:
            raise type(reason)(reason.message, retryable=reason.retryable)

    def trip(self, reason: BrowserOpsError) -> None:
        """Set the switch off. Only the first reason is kept."""
        with self._lock:
            self._reason = self._reason or reason

    def limit_to(self, max_seconds: float) -> None:
        self._max_seconds = min(self._max_seconds, max_seconds)

    def postpone(self, seconds: float) -> None:
        """Leave time that was spent waiting out of the count toward the deadline."""
        self._started += seconds

    def renew(self, lease_until: float) -> None:
        """Extend a lease that has not lapsed. Count ``lease_until`` from before the query ran."""
        with self._lock:
            if not self.lease_lapsed:
                self._lease_until = lease_until
