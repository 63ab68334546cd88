"""Who performs the work that this process asks for."""

from django_browser_ops.conf import conf
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.webhook import Webhook


class WorkerPool:
    """The workers. Work is leased only by a process that has the pool which it was asked of."""

    name = ""
    keeps_logins = True

    @property
    def queue(self) -> str | None:
        """The django-rq queue that tells the pool of new work."""
        return conf.queue

    def context(self, of_host: Context) -> Context:
        """Return the context that an operation runs with."""
        return of_host

    def pause(self, seconds: float) -> float:
        """Return how long the pool leaves a site alone, when it is due this many seconds."""
        return seconds

    def holds_back(self, webhook: Webhook) -> bool:
        """Return whether the pool has kept a webhook, which then counts as delivered."""
        return False

    def catch_up(self) -> None:
        """Do the work that a caller is about to wait for. Workers need no such call."""


# For the whole process, since a live server and a worker have threads of their own.
pools = [WorkerPool()]
"""The last is in force."""


def own_pool() -> WorkerPool:
    return pools[-1]
