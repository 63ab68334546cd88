"""One worker process: a thread for each operation at once, beside the reaper and scheduler."""

import gc
import logging
import threading
import time
from collections.abc import Callable

from django.db import connections

from django_browser_ops.backends import close_browser
from django_browser_ops.conf import conf
from django_browser_ops.crawling.scheduling import has_ended, is_due_sooner, settle_lost_pages
from django_browser_ops.db.heartbeat_connections import heartbeat_pool
from django_browser_ops.db.pooling import borrowed_connections, release_connections
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    close_stale_connections,
    drop_connection,
)
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.lease import worker_name
from django_browser_ops.lifecycle.transitions import log_fields
from django_browser_ops.models.backlog import next_of, waiting_actors
from django_browser_ops.runner import attempt
from django_browser_ops.runner.dispatch import dispatch_lost
from django_browser_ops.runner.reaper import fence_expired, reconcile_due, send_overdue_signals
from django_browser_ops.worker.browser_check import check_browser
from django_browser_ops.worker.database import DatabaseSource
from django_browser_ops.worker.presence import stay_present
from django_browser_ops.worker.scheduler import IDLE_SECONDS, Scheduler
from django_browser_ops.worker.team import Team

logger = logging.getLogger(__name__)

ABORT_SECONDS = 3
LONGEST_REAP_INTERVAL = 5
_ABORTED = "The worker was aborted by a second signal"
# Each has a thread, so that a slow backend or receiver of the host's delays no other duty.
_REAPER_DUTIES = (
    fence_expired,
    reconcile_due,
    send_overdue_signals,
    settle_lost_pages,
    dispatch_lost,
)


class Worker:
    """A worker process. It runs operations in threads until it is stopped.

    Args:
        concurrency: How many operations to run at once.
        burst: Whether to exit once no work is left.
        team: The supervisor's workers, if this is one of them.
    """

    def __init__(self, *, concurrency: int, burst: bool = False, team: Team | None = None) -> None:
        self._concurrency = concurrency
        self._burst = burst
        self._team = team or Team(1)
        self._signals = 0
        self._stopping = threading.Event()
        self._stopped = threading.Event()
        self._scheduler = Scheduler(self._stopping, burst=burst)

    def stop(self) -> None:
        """Finish the running operations and exit; on a second call, abort them.

        It takes no lock, so a signal handler may call it.
        """
        self._signals += 1

    @property
    def _stop_requests(self) -> int:
        return max(self._signals, self._team.stop_requests)

    def run(self) -> None:
        release_connections()
        check_browser()
        if self._burst:
            for duty in _REAPER_DUTIES:
                _recover(duty)
        serve = self._source()
        # What is loaded by now stays, so full collections, which stop every thread, can skip it.
        gc.collect()
        gc.freeze()
        try:
            with heartbeat_pool.enabled():
                self._work(serve)
        finally:
            gc.unfreeze()

    def _work(self, serve: Callable[[], None]) -> None:
        threads = [_start(self._keep_serving, serve) for _ in range(self._concurrency)]
        beside = [_start(self._keep_reaping, duty) for duty in _REAPER_DUTIES]
        beside += [_start(self._keep_scheduling), _start(self._keep_wrapping_up)]
        beside.append(_start(stay_present, self._concurrency, self._stopped))
        self._team.report_ready()
        logger.info("Worker %s is ready, for %d at once.", worker_name(), self._concurrency)
        try:
            while not self._stop_requests and not (self._burst and self._is_drained()):
                time.sleep(0.05 if self._burst else 0.2)
        finally:
            self._drain(threads)
            self._stopped.set()
            is_due_sooner.set()
            has_ended.set()
            _join(beside)
            close_browser()

    def _source(self) -> Callable[[], None]:
        if not conf.queue:
            return DatabaseSource(self._stopping, self._team).serve
        from django_browser_ops.worker.queue import QueueSource  # django-rq needs settings.

        return QueueSource(conf.queue, self._stopping).serve

    def _keep_serving(self, serve: Callable[[], None]) -> None:
        while not self._stopping.is_set():
            try:
                serve()
            except Exception:
                logger.exception("A worker thread failed, and starts again.")
                self._stopping.wait(1)

    def _keep_reaping(self, duty: Callable[[], int]) -> None:
        # The workers of a team take turns, so that together they reap as often as one does.
        interval = min(conf.lease_seconds / 8, LONGEST_REAP_INTERVAL)
        pause = interval * self._team.number
        while not self._stopped.wait(pause):
            started = time.monotonic()
            _recover(duty)
            # With very many actors waiting, a pass is slow. It may take a tenth of the time.
            spent = time.monotonic() - started
            pause = min(max(interval, spent * 10), conf.lease_seconds / 4) * self._team.size
        connections.close_all()

    def _keep_scheduling(self) -> None:
        while not self._stopped.is_set():
            pause = _recover(self._scheduler.start_what_is_due) or IDLE_SECONDS
            is_due_sooner.wait(pause * self._team.size if pause == IDLE_SECONDS else pause)
        connections.close_all()

    def _keep_wrapping_up(self) -> None:
        """Send the signals of crawls and watches, apart, so that no receiver delays a page."""
        interval = min(conf.lease_seconds / 8, LONGEST_REAP_INTERVAL) * self._team.size
        while True:
            is_last_pass = self._stopped.is_set()
            count = _recover(self._scheduler.wrap_up_what_has_ended)
            if is_last_pass:
                break
            if not (count or self._stopped.is_set()):
                has_ended.wait(interval)
        connections.close_all()

    @borrowed_connections()
    def _is_drained(self) -> bool:
        """Return whether nothing runs here, and all waiting work needs slots held elsewhere."""
        waiting = (next_of(actor, once_free=worker_name()) for actor in waiting_actors())
        try:
            # Asked twice, because a thread may take the last operation while we look.
            return not (
                attempt.running or self._scheduler.has_work() or any(waiting) or attempt.running
            )
        except DATABASE_TROUBLE:
            drop_connection()
            return False

    def _drain(self, threads: list[threading.Thread]) -> None:
        self._stopping.set()
        if self._stop_requests:
            logger.info("Finishing %d in hand. Signal again to abort.", len(attempt.running))
        for thread in threads:
            while thread.is_alive() and self._stop_requests < 2:
                thread.join(0.05)
        if self._stop_requests >= 2:
            self._abort(threads)

    def _abort(self, threads: list[threading.Thread]) -> None:
        for lease in attempt.abort(_ABORTED):
            operation = lease.operation
            logger.warning("Operation %s is aborted.", operation.pk, extra=log_fields(operation))
        _join(threads)
        for lease in list(attempt.running):  # Their backends ignored the switch.
            fencing.abandon(lease.operation, _ABORTED)


@borrowed_connections()
def _recover(duty: Callable[[], float]) -> float:
    try:
        close_stale_connections()  # Factories and receivers run here too.
        return duty()
    except DATABASE_TROUBLE:
        drop_connection()
    except Exception:
        logger.exception("Reaping failed.")
    return 0


def _join(threads: list[threading.Thread]) -> None:
    deadline = time.monotonic() + ABORT_SECONDS
    for thread in threads:
        thread.join(max(0, deadline - time.monotonic()))


def _start(target: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=args, daemon=True)
    thread.start()
    return thread
