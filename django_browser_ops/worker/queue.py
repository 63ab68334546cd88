"""Taking work from django-rq, on RQ's own worker loop, in a thread.

RQ's bookkeeping for a job costs more than a quick operation does. So after a quick job, a thread
takes further operations straight from the database for a moment, as it would without a queue. Their
messages then find nothing to do, like any that is delivered twice.
"""

import contextlib
import logging
import threading
import time
from typing import get_args

from django.db import connections
from django_rq.workers import get_exception_handlers
from redis import RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import DequeueTimeout
from rq.job import Job
from rq.suspension import is_suspended
from rq.timeouts import TimerDeathPenalty
from rq.worker import WorkerStatus

from django_browser_ops.crawling.visit import visit_of
from django_browser_ops.db.transactions import close_stale_connections
from django_browser_ops.lifecycle.lease import Declined, Lease
from django_browser_ops.runner.attempt import perform_leased
from django_browser_ops.runner.dispatch import REDIS_TIMEOUT_SECONDS, open_queue
from django_browser_ops.worker.database import DatabaseSource

logger = logging.getLogger(__name__)

RECONNECT_SECONDS = 1
DEQUEUE_SECONDS = 1
QUICK_SECONDS = 0.25
STREAK_SECONDS = 1
"""How long a thread may stay away from the queue, and how long it keeps to it after slow work."""


class ThreadWorker(SimpleWorker):
    """An RQ worker for one thread. It never forks, so the browser stays warm.

    OS signals are left to the main thread.
    """

    death_penalty_class = TimerDeathPenalty

    def __init__(self, queue: Queue, database: DatabaseSource, stopping: threading.Event) -> None:
        super().__init__(
            [queue],
            connection=queue.connection,
            exception_handlers=get_exception_handlers() or None,  # type: ignore[no-untyped-call]
            job_class=queue.job_class,
            queue_class=type(queue),
            serializer=queue.serializer,
        )
        self._database = database
        self._stopping = stopping
        self._was_quick = False
        self._only_jobs_until = 0.0

    @property
    def connection_timeout(self) -> int:
        """A short timeout. With RQ's own, a hung Redis would delay a shutdown for minutes."""
        return DEQUEUE_SECONDS + REDIS_TIMEOUT_SECONDS

    def execute_job(self, job: Job, queue: Queue) -> None:
        started = time.monotonic()
        super().execute_job(job, queue)
        # A repeated message does nothing, and says nothing about how long the work takes.
        if job.return_value() not in get_args(Declined):
            self._note_work(started)
        ends_at = time.monotonic() + STREAK_SECONDS
        if lease := self._take_before(ends_at):
            with contextlib.suppress(RedisError):  # The lease must be used, whatever Redis does.
                self.set_state(WorkerStatus.BUSY)
        while lease:
            close_stale_connections()
            started = time.monotonic()
            perform_leased(lease, visit_of)
            self._note_work(started)
            lease = self._take_before(ends_at)

    def _take_before(self, ends_at: float) -> Lease | None:
        is_due = self._was_quick and self._only_jobs_until <= time.monotonic() < ends_at
        return self._database.take() if is_due else None

    def _note_work(self, started: float) -> None:
        now = time.monotonic()
        self._was_quick = now - started <= QUICK_SECONDS
        if not self._was_quick:
            self._only_jobs_until = now + STREAK_SECONDS

    def _install_signal_handlers(self) -> None:
        pass

    def subscribe(self) -> None:
        """Do nothing: RQ's commands need OS signals, and its listener hangs a thread's exit."""

    def procline(self, message: str) -> None:
        """Do nothing: the process's title is shared by all threads."""

    def check_for_suspension(self, burst: bool) -> None:
        """Do nothing: RQ's wait would miss a stop request, so dequeuing handles suspension."""

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[Job, Queue] | None:
        """Wait for a job. On a stop, or if Redis is down or wiped, end ``work()`` with ``None``."""
        with contextlib.suppress(RedisError):
            while not self._stopping.is_set() and self.connection.hexists(self.key, "birth"):
                if is_suspended(self.connection, self):  # This sends the heartbeat too.
                    self.set_state(WorkerStatus.SUSPENDED)
                    self._stopping.wait(DEQUEUE_SECONDS)
                    continue
                self.set_state(WorkerStatus.IDLE)
                if self.should_run_maintenance_tasks:
                    self.run_maintenance_tasks()  # type: ignore[no-untyped-call]
                with contextlib.suppress(DequeueTimeout):
                    return self._dequeue()
        return None

    def _dequeue(self) -> tuple[Job, Queue] | None:
        taken = self.queue_class.dequeue_any(
            self.queues,
            DEQUEUE_SECONDS,
            connection=self.connection,
            job_class=self.job_class,
            serializer=self.serializer,
            death_penalty_class=self.death_penalty_class,
        )
        if taken and self._stopping.is_set():  # It came while we were blocked: hand it back.
            job, queue = taken
            queue.intermediate_queue.remove(job.id)
            queue.push_job_id(job.id, at_front=True)
            return None
        return taken


class QueueSource:
    """Feeds worker threads from a django-rq queue, and reconnects when Redis fails."""

    def __init__(self, name: str, stopping: threading.Event) -> None:
        self._name = name
        self._database = DatabaseSource(stopping)
        self._stopping = stopping

    def serve(self) -> None:
        queue = open_queue(self._name)
        try:
            while not self._stopping.is_set():
                try:
                    worker = ThreadWorker(queue, self._database, self._stopping)
                    worker.work(logging_level="WARNING")
                except RedisError as error:
                    logger.warning("Redis is away (%s).", type(error).__name__)
                self._stopping.wait(RECONNECT_SECONDS)
        finally:
            connections.close_all()
