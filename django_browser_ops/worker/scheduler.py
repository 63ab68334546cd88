"""The threads of a worker that start crawls' pages and watches' checks when their time comes."""

import threading
from datetime import datetime

from django_browser_ops.crawling import scheduling, watching, wrapping_up
from django_browser_ops.db.clock import database_now
from django_browser_ops.db.pooling import borrowed_connections

IDLE_SECONDS = 1.0
"""How long it may take to notice a crawl or a watch that another process has made due."""
SHORTEST_PAUSE = 0.005
BUSY_ACTOR_SECONDS = 0.25
BURST_PATIENCE = 60
"""A burst worker waits this many seconds for a crawl's next turn, and no longer."""


class Scheduler:
    """Decides what is due. Any number of workers may do so at once.

    Args:
        stopping: Set when the worker takes on no more work.
        burst: Whether to start only the checks that are due at the first look.
    """

    def __init__(self, stopping: threading.Event, *, burst: bool) -> None:
        self._stopping = stopping
        self._burst = burst
        self._began: datetime | None = None

    def start_what_is_due(self) -> float:
        """Start it, and return the seconds after which more may be due."""
        scheduling.is_due_sooner.clear()
        if self._stopping.is_set():
            return IDLE_SECONDS
        crawl_at, watch_at = scheduling.first_due_at(), watching.first_due_at()
        if not (crawl_at or watch_at):
            return IDLE_SECONDS
        now = database_now()
        pauses = [(at - now).total_seconds() for at in (crawl_at, watch_at) if at and at > now]
        if crawl_at and crawl_at <= now:
            for crawl_id in scheduling.due_crawls():
                scheduling.advance(crawl_id)
            pauses.append(SHORTEST_PAUSE)
        if watch_at and watch_at <= now:
            for watch_id in (due := watching.due_watches(self._checks_due_by(now))):
                watching.start_check(watch_id)
            pauses.append(SHORTEST_PAUSE if due else BUSY_ACTOR_SECONDS)
        return min(IDLE_SECONDS, *pauses)

    def wrap_up_what_has_ended(self) -> int:
        scheduling.has_ended.clear()
        return wrapping_up.wrap_up_ended()

    @borrowed_connections()
    def has_work(self) -> bool:
        """Return whether a burst worker should stay for a crawl or a watch."""
        checks = watching.due_watches(self._checks_due_by(database_now()))
        return bool(checks) or scheduling.has_work_within(BURST_PATIENCE)

    def _checks_due_by(self, now: datetime) -> datetime:
        self._began = self._began or now
        return self._began if self._burst else now
