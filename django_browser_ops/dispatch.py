"""Nudging workers through django-rq. Without ``QUEUE`` they watch the database instead.

An actor has one message in the queue, for its next operation, and leasing that sends the one
after. So the queue takes actors in turn, however long the backlog of any of them is.
"""

import logging
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

from django_browser_ops.conf import conf
from django_browser_ops.lifecycle.backlog import next_of
from django_browser_ops.lifecycle.transactions import DATABASE_TROUBLE, drop_connection
from django_browser_ops.values.budget import LIMITS

if TYPE_CHECKING:
    from rq import Queue

logger = logging.getLogger(__name__)

REDIS_TIMEOUT_SECONDS = 2
# Operations keep their own deadline. RQ's is set beyond the longest, so that it never interferes.
_JOB_TIMEOUT = LIMITS["max_seconds"].highest + 300


def dispatch(actor_id: str) -> bool:
    """Queue the actor's next operation. A failure loses nothing: the reaper dispatches too."""
    if not conf.queue:
        return False
    from redis import RedisError

    try:
        return _send_next(actor_id)
    except RedisError as error:
        logger.warning("Redis is away (%s); the work waits for it.", type(error).__name__)
    except DATABASE_TROUBLE:
        drop_connection()
    return False


def get_queue() -> "Queue":
    return _queue(conf.queue, repr(settings.RQ_QUEUES[conf.queue]))  # type: ignore[misc]


def _send_next(actor_id: str) -> bool:
    waiting = next_of(actor_id)
    if waiting is None:
        return False
    queue, job_id = get_queue(), str(waiting.id)
    if queue.get_job_position(job_id) is not None:
        return False
    message = tuple(map(str, waiting))
    queue.enqueue_call(
        "django_browser_ops.jobs.perform", message, job_id=job_id, timeout=_JOB_TIMEOUT
    )
    return True


@cache
def _queue(name: str, configuration: str) -> "Queue":
    """Kept for its connection pool, for as long as the queue's configuration stays the same."""
    import django_rq  # It reads settings as it is imported.
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    # "auto", because we wait for the commit ourselves: django-rq watches only the default database.
    queue = django_rq.get_queue(name, commit_mode="auto")
    if "USE_REDIS_CACHE" not in configuration:
        # A web request should not sit through redis-py's back-off for the sake of a nudge.
        queue.connection.connection_pool.connection_kwargs.update(
            retry=Retry(NoBackoff(), 1),
            socket_timeout=REDIS_TIMEOUT_SECONDS,
            socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
        )
    return queue
