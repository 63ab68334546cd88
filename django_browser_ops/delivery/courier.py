"""Sends the deliveries that are due, many at once, so that a slow receiver holds up no other."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, wait
from uuid import UUID

from django.db.models import Q

from django_browser_ops.conf import conf
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.shared_threads import SharedThreads
from django_browser_ops.db.transactions import DATABASE_TROUBLE
from django_browser_ops.delivery import outbox
from django_browser_ops.delivery.attempts import Attempt
from django_browser_ops.values.notify import MAILTO

logger = logging.getLogger(__name__)

POLL_SECONDS = 2
"""How late a retry may be."""
IDLE_SECONDS = 4
"""How long it may take to find a notice that another process has stored."""
AT_ONCE = 64
AT_ONCE_TO_AN_ORIGIN = 16
AT_ONCE_TO_A_URL = 4


class Courier:
    """Claims deliveries, keeps their claims alive while they are sent, and records the outcomes.

    Mails go one at a time, and so in order. Only one thread at a time may call its methods.
    """

    def __init__(self) -> None:
        self._in_hand: list[Attempt] = []
        self._renewed_at = 0.0

    def keep_delivering(self, shared: SharedThreads, stopping: threading.Event) -> None:
        """Deliver until ``stopping`` is set, with no database connection of this thread's own."""
        shared.serve_this_thread()
        while not stopping.is_set():
            outbox.has_news.clear()
            pause = self._pause
            try:
                self._tend()
                if outbox.has_pending():
                    self._start_due(Q())
                elif not self._in_hand:
                    pause = IDLE_SECONDS
            except DATABASE_TROUBLE:
                pass  # The loop reports a database that is away.
            except Exception:
                logger.exception("Delivering failed, and will be tried again.")
            if not stopping.is_set():
                outbox.has_news.wait(pause)

    def deliver_waiting(
        self, about_id: UUID | None = None, *, until: Callable[[], object] = lambda: False
    ) -> int:
        """Try once each delivery that is due now, and return how many were tried.

        Args:
            about_id: The one operation, crawl or watch whose notices to send.
            until: Returns whether to give up, and leave the rest to another process.
        """
        with borrowed_connections():
            among = Q(due_at__lte=database_now()) & (Q(about_id=about_id) if about_id else Q())
        count = 0
        while not until():
            count += self._start_due(among)
            if not self._in_hand:
                break
            self._wait(self._pause)
        return count

    def finish(self, seconds: float) -> int:
        """Wait a while for the attempts in hand, and return how many are left to be made again."""
        deadline = time.monotonic() + seconds
        self._tend()
        while self._in_hand and (left := deadline - time.monotonic()) > 0:
            self._wait(min(left, self._pause))
        return len(self._in_hand)

    @property
    def _pause(self) -> float:
        return min(POLL_SECONDS, conf.lease_seconds / 4)

    def _wait(self, seconds: float) -> None:
        wait([attempt.outcome for attempt in self._in_hand], seconds, FIRST_COMPLETED)
        self._tend()

    def _start_due(self, among: Q) -> int:
        count = 0
        while len(self._in_hand) < AT_ONCE and (delivery := outbox.claim(among & self._has_room())):
            self._in_hand.append(Attempt(delivery))
            self._tend()
            count += 1
        return count

    def _has_room(self) -> Q:
        """Return the condition of the deliveries that may start beside those in hand."""
        held = [attempt.delivery for attempt in self._in_hand]
        origins = Counter(each.receiver for each in held)
        urls = Counter(each.address for each in held)
        full = [each for each in origins if each == MAILTO or origins[each] >= AT_ONCE_TO_AN_ORIGIN]
        busy = [each for each in urls if urls[each] >= AT_ONCE_TO_A_URL]
        return ~(Q(pk__in=[each.pk for each in held]) | Q(receiver__in=full) | Q(address__in=busy))

    def _tend(self) -> None:
        """Start the new attempts, record those that are over, and renew the others' claims."""
        for attempt in self._in_hand:
            attempt.start()
        for attempt in [each for each in self._in_hand if each.is_over]:
            delivery, failure = attempt.delivery, attempt.failure
            outbox.record(delivery, failure)
            self._in_hand.remove(attempt)
            if failure:
                logger.warning("Delivery %s failed: %s", delivery.pk, failure.message)
        if self._in_hand and time.monotonic() - self._renewed_at >= conf.lease_seconds / 4:
            outbox.renew([attempt.delivery for attempt in self._in_hand])
            self._renewed_at = time.monotonic()
