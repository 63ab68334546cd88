"""A remote caller of a tool, who follows its progress, may cancel it, and will not wait long."""

import contextlib
import time
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass, field

from django_browser_ops.agents.background_crawls import BackgroundCrawls
from django_browser_ops.api import cancel_crawl
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import unless_busy
from django_browser_ops.models import Crawl, Operation
from django_browser_ops.models.crawl_states import CrawlState
from django_browser_ops.monitoring import live_workers

WAIT_SECONDS = 30.0
"""How long a call waits for pages. Common MCP clients give up after 60 s."""
INDEX_SECONDS = 10.0
"""How much longer it waits for those pages to be indexed."""
NO_WORKER_SECONDS = 5.0
TURN_SECONDS = 0.5


@dataclass(slots=True, kw_only=True)
class Caller:
    """The state of one call, which the tool's thread and the server share.

    Attributes:
        background: Performs the crawls that are not left to a worker.
        has_cancelled: Whether the caller no longer wants the reply.
        progress: How many pages of the crawl are done, and how many are known.
        lacks_worker: Whether the call stopped waiting because no worker is alive.
    """

    background: BackgroundCrawls
    has_cancelled: bool = False
    progress: tuple[int, int] | None = None
    lacks_worker: bool = False
    _crawl: Crawl | None = None
    _began: float = field(default_factory=time.monotonic)

    @property
    def seconds_to_index(self) -> float:
        left = WAIT_SECONDS + INDEX_SECONDS - self._waited
        return 0 if self.has_cancelled else max(left, 0)

    def wait_for_operation(self, operation: Operation, timeout: float) -> None:
        """Wait until a worker has ended an operation, or until it is time to reply."""
        for _ in self._turns(min(timeout, WAIT_SECONDS), needs_worker=True):
            with contextlib.suppress(TimeoutError):
                operation.wait(min(timeout, TURN_SECONDS))
                return

    def follow(self, job: Crawl, *, use_worker: bool) -> Crawl:
        """Return a crawl once it has ended or it is time to reply. Cancelling the call stops it."""
        if job.state != CrawlState.RUNNING:
            return job
        self._crawl = job
        if not use_worker:
            self.background.start(job)
        for _ in self._turns(WAIT_SECONDS, needs_worker=use_worker):
            with unless_busy():
                done, to_do = job.progress
                self.progress = done, max(done, min(done + to_do, job.plan.max_pages))
            with contextlib.suppress(TimeoutError):
                return job.wait(TURN_SECONDS)
        return cancel_crawl(job.pk, actor_id=job.actor_id) if self.has_cancelled else job

    def cancel(self) -> None:
        """End the call's waiting, and stop its crawl. ``follow`` stops one that begins later."""
        self.has_cancelled = True
        if job := self._crawl:
            cancel_crawl(job.pk, actor_id=job.actor_id)

    def _turns(self, seconds: float, *, needs_worker: bool) -> Iterator[None]:
        """Yield for as long as it is worth waiting."""
        while self._waited < seconds and not (self.has_cancelled or self.lacks_worker):
            yield
            if needs_worker and self._waited > NO_WORKER_SECONDS:
                with borrowed_connections(), unless_busy():
                    self.lacks_worker, needs_worker = not live_workers(), False

    @property
    def _waited(self) -> float:
        return time.monotonic() - self._began


current_caller: ContextVar[Caller | None] = ContextVar("tool_caller", default=None)
"""``None`` when the host's own code calls a tool, which then blocks until its work has ended."""
