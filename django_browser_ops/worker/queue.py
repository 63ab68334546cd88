"""Waking a worker's loop when a message comes through django-rq.

The database holds the work, so a message only says that there is some. The loop then leases as much
as it has room for.
"""

import logging
import threading

from django.db import connections
from redis import RedisError
from rq.exceptions import DequeueTimeout
from rq.job import Job
from rq.suspension import is_suspended

from django_browser_ops.loop.loop import Loop
from django_browser_ops.runner.dispatch import JOB, open_queue

logger = logging.getLogger(__name__)

RECONNECT_SECONDS = 1
DEQUEUE_SECONDS = 1


def listen(name: str, loop: Loop, stopping: threading.Event) -> None:
    """Wake the loop for each message, and pause it while RQ is suspended."""
    queue, was_away, was_suspended = open_queue(name), False, False
    while not stopping.is_set():
        try:
            was_paused, loop.is_paused = loop.is_paused, bool(is_suspended(queue.connection))
            if loop.is_paused and not was_suspended:
                logger.info("RQ is suspended, so no work is taken on.")
            was_away, was_suspended = False, loop.is_paused
            if loop.is_paused:
                stopping.wait(DEQUEUE_SECONDS)
                continue
            if was_paused:
                loop.wake()
            taken = queue.dequeue_any(
                [queue], DEQUEUE_SECONDS, queue.connection, queue.job_class, queue.serializer
            )
            loop.wake()
            if taken:
                queue.intermediate_queue.remove(taken[0].id)
                _finish(taken[0])
        except DequeueTimeout:
            pass
        except RedisError as error:
            if not was_away:
                logger.warning("Redis is away (%s); work goes on without it.", type(error).__name__)
            loop.is_paused, was_away = False, True
            stopping.wait(RECONNECT_SECONDS)


def _finish(job: Job) -> None:
    """Delete a message. A job of the host's that was put on the app's queue is run first."""
    try:
        if job.func_name != JOB:
            job.perform()
    except Exception:
        logger.exception("Job %s failed. It does not belong on this queue.", job.id)
    finally:
        connections.close_all()
    job.delete()
