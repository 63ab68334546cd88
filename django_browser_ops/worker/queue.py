"""Taking work from django-rq, on RQ's own worker loop, in a thread."""

import contextlib
import logging
import threading
from typing import Any

import django_rq
from django.conf import settings
from django.db import connections
from redis import RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import DequeueTimeout
from rq.job import Job
from rq.timeouts import TimerDeathPenalty
from rq.worker import WorkerStatus

logger = logging.getLogger(__name__)

RECONNECT_SECONDS = 1
DEQUEUE_SECONDS = 1
HEARTBEAT_EVERY = 5


class ThreadWorker(SimpleWorker):
    """Does not fork, so the browser stays warm, and leaves signals to the main thread."""

    death_penalty_class = TimerDeathPenalty
    stopping: threading.Event

    def _install_signal_handlers(self) -> None:
        pass

    def subscribe(self) -> None:
        """RQ's commands work through signals, and its listener hangs a thread's shutdown."""

    def procline(self, message: str) -> None:
        """The process's title is not one thread's to set."""

    def dequeue_job_and_maintain_ttl(
        self, timeout: int | None, max_idle_time: int | None = None
    ) -> tuple[Job, Queue] | None:
        """Returning ``None`` ends ``work()``: when we stop, and when Redis is away or was wiped."""
        with contextlib.suppress(RedisError):
            while not self.stopping.is_set() and self.connection.hexists(self.key, "birth"):
                self.set_state(WorkerStatus.IDLE)
                self.heartbeat()
                if self.should_run_maintenance_tasks:
                    self.run_maintenance_tasks()  # type: ignore[no-untyped-call]
                if taken := self._dequeue():
                    return taken
        return None

    def _dequeue(self) -> tuple[Job, Queue] | None:
        for _ in range(HEARTBEAT_EVERY):
            if self.stopping.is_set():
                break
            with contextlib.suppress(DequeueTimeout):
                return self.queue_class.dequeue_any(
                    self.queues,
                    DEQUEUE_SECONDS,
                    connection=self.connection,
                    job_class=self.job_class,
                    serializer=self.serializer,
                    death_penalty_class=self.death_penalty_class,
                )
        return None


class QueueSource:
    def __init__(self, name: str, stopping: threading.Event) -> None:
        self._name = name
        self._stopping = stopping

    def serve(self) -> None:
        try:
            while not self._stopping.is_set():
                try:
                    self._new_worker().work(logging_level="WARNING")
                except RedisError as error:
                    logger.warning("Redis is away (%s); trying again.", type(error).__name__)
                    self._stopping.wait(RECONNECT_SECONDS)
        finally:
            connections.close_all()

    def _new_worker(self) -> Any:
        # django-rq does not hand the queue's serializer on to the worker.
        serializer = settings.RQ_QUEUES[self._name].get("SERIALIZER")  # type: ignore[misc]
        worker: Any = django_rq.get_worker(
            self._name, worker_class=f"{__name__}.ThreadWorker", serializer=serializer
        )
        worker.stopping = self._stopping
        return worker
