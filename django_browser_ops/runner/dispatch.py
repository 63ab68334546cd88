"""Telling workers of new work through django-rq. They also poll the database, which holds it.

Each actor has one message in the queue, for its next operation. It wakes a ``runbrowserworker``. A
stock ``rqworker`` runs it as a job, which queues the one after it, so actors are served in turn.
"""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction

from django_browser_ops.conf import conf
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import DATABASE_TROUBLE, database, drop_connection
from django_browser_ops.lifecycle.turns import actors_behind
from django_browser_ops.models import Operation
from django_browser_ops.models.backlog import next_of, waiting_actors
from django_browser_ops.models.states import Lane
from django_browser_ops.runtime.worker_pool import own_pool
from django_browser_ops.values.budget import LIMITS

if TYPE_CHECKING:
    from rq import Queue

logger = logging.getLogger(__name__)

JOB = "django_browser_ops.jobs.perform"
REDIS_TIMEOUT_SECONDS = 2
REST_SECONDS = 5
"""How long Redis is skipped after a timeout, so that not every operation waits for it."""
_REMEMBERED_ACTORS = 10_000
# Operations keep their own deadline. RQ's is set beyond the longest, so that it never interferes.
_JOB_TIMEOUT = LIMITS["max_seconds"].highest + 300


@dataclass(slots=True)
class _QueueConnection:
    """The queue, and what this process remembers of it.

    Attributes:
        queue: The django-rq queue.
        last_sent: For each actor, the id of the last message that was sent or found in the queue.
        resting_until: Until when Redis is skipped.
        quiet_until: Until when its failures are not logged.
    """

    queue: "Queue"
    last_sent: dict[str, str] = field(default_factory=dict)
    resting_until: float = 0
    quiet_until: float = 0


def dispatch(actor_id: str) -> bool:
    """Queue the actor's next operation. A failure loses nothing: workers poll too."""
    return bool(_sending(partial(_send_next, actor_id)))


def dispatch_after(operation: Operation) -> None:
    """Queue what may start now that an operation has ended, whichever actor's it is."""
    dispatch(operation.actor_id)
    if operation.kind == "act":
        _sending(partial(_send_behind, operation))


def dispatch_on_commit(actor_id: str) -> None:
    transaction.on_commit(partial(dispatch, actor_id), using=database())


def dispatch_lost() -> int:
    """Queue again each actor's next operation whose message is not in the queue."""
    return _sending(_send_missing)


def get_queue() -> "Queue":
    return _queue_connection().queue


def open_queue(name: str) -> "Queue":
    """Return the named queue, on a Redis connection with short timeouts."""
    import django_rq  # It reads settings as it is imported.
    import redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    # We wait for the commit ourselves, since django-rq watches only the default database.
    # django-rq 3 reads the first of these arguments, and 4 the second.
    queue = django_rq.get_queue(name, autocommit=True, commit_mode="auto")
    if "USE_REDIS_CACHE" not in settings.RQ_QUEUES[name]:  # type: ignore[misc]
        # Neither a web request nor a worker that is told to stop should sit through redis-py's
        # back-off. The one retry replaces a connection that died while it was idle.
        queue.connection.connection_pool.connection_kwargs.update(
            retry=Retry(NoBackoff(), 1, supported_errors=(redis.ConnectionError,)),
            socket_timeout=REDIS_TIMEOUT_SECONDS,
            socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
        )
    return queue


def _sending(send: Callable[[_QueueConnection], int]) -> int:
    """Call ``send`` with the queue and return its count, or 0 without a queue or on a failure."""
    if not own_pool().queue:
        return 0
    import redis

    link = _queue_connection()
    if time.monotonic() < link.resting_until:
        return 0
    try:
        return send(link)
    except redis.RedisError as error:
        if (now := time.monotonic()) >= link.quiet_until:
            logger.warning("Redis is away (%s); the work waits for it.", type(error).__name__)
            link.quiet_until = now + REST_SECONDS
        if isinstance(error, redis.TimeoutError):
            link.resting_until = now + REST_SECONDS
    except DATABASE_TROUBLE:
        drop_connection()
    return 0


def _send_next(actor_id: str, link: _QueueConnection) -> bool:
    queue = link.queue
    # Any message of the actor's will do: its job dispatches again, even if it has nothing to run.
    if (last := link.last_sent.get(actor_id)) and queue.get_job_position(last) is not None:
        return False
    if (waiting := next_of(actor_id)) is None:
        return False
    if len(link.last_sent) >= _REMEMBERED_ACTORS:
        link.last_sent.clear()
    link.last_sent[actor_id] = job_id = str(waiting.id)
    if queue.get_job_position(job_id) is not None:
        return False
    with borrowed_connections():
        row = Operation.objects.filter(pk=waiting.id).values_list("run_id", "request_digest")
        if (rest := row.first()) is None:
            return False
    queue.enqueue_call(JOB, (job_id, actor_id, *rest), job_id=job_id, timeout=_JOB_TIMEOUT)
    return True


def _send_behind(action: Operation, link: _QueueConnection) -> int:
    with borrowed_connections():
        actors = actors_behind(action.pk) - {action.actor_id}
    return sum(_send_next(actor_id, link) for actor_id in actors)


def _send_missing(link: _QueueConnection) -> int:
    # Read once, since a search of the queue for each actor would be quadratic.
    queued, sent = set(link.queue.get_job_ids()), 0
    with borrowed_connections():
        actors = {actor_id for lane in Lane for actor_id in waiting_actors(lane)}
        next_ones = [next_of(actor_id) for actor_id in sorted(actors)]
    for waiting in next_ones:
        if waiting and str(waiting.id) not in queued:
            sent += _send_next(waiting.actor_id, link)
    return sent


def _queue_connection() -> _QueueConnection:
    return _connect(conf.queue, repr(settings.RQ_QUEUES[conf.queue]))  # type: ignore[misc]


@cache
def _connect(name: str, configuration: str) -> _QueueConnection:
    """Open the queue once for each configuration, so that its connection pool is reused."""
    return _QueueConnection(open_queue(name))
