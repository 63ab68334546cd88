"""Performing a crawl in the caller's own process, with no worker."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import UUID

from django.db import connections

from django_browser_ops.api.crawls import parse_crawl
from django_browser_ops.crawling import scheduling, starting
from django_browser_ops.crawling.visit import visit_of
from django_browser_ops.crawling.wrapping_up import wrap_up
from django_browser_ops.db.polling import pauses
from django_browser_ops.db.pooling import borrowed_connections, release_connections
from django_browser_ops.models import Crawl, Operation
from django_browser_ops.models.backlog import Waiting
from django_browser_ops.models.crawl_states import CrawlState
from django_browser_ops.models.states import State
from django_browser_ops.runner.attempt import attempt
from django_browser_ops.runner.reaper import reap

REAP_SECONDS = 1


def start_or_resume(arguments: dict[str, Any], *, by_run: bool) -> tuple[Crawl, bool]:
    """Return the actor's running crawl with these arguments or a new one, and whether it is new.

    With ``by_run``, the earlier crawl must have the same ``run_id``, and may have finished.
    """
    job, starts = parse_crawl(arguments)
    alike = Crawl.objects.filter(actor_id=job.actor_id, digest=job.digest, watch=None)
    if by_run:
        alike = alike.filter(run_id=job.run_id).exclude(state=CrawlState.CANCELLED)
    else:
        alike = alike.filter(state=CrawlState.RUNNING)
    if earlier := alike.order_by("created_at").last():
        return earlier, False
    return starting.start_crawl(job, starts), True


class InlineCrawl:
    """Performs one crawl's operations. Workers and other processes may share in them.

    Args:
        job: The crawl.
        give_up: Returns whether to stop once the running operations have finished.
    """

    def __init__(self, job: Crawl, *, give_up: Callable[[], bool] = lambda: False) -> None:
        self._job = job
        self._give_up = give_up
        self._has_failed = False
        self._claims: dict[UUID, object] = {}
        self._reap_at = 0.0

    def perform(self, *, concurrency: int = 1) -> None:
        """Work until the crawl ends or ``give_up`` returns true, and refresh the crawl."""
        release_connections()
        if concurrency == 1:
            self._work()
        else:
            with ThreadPoolExecutor(concurrency) as pool:
                for thread in [pool.submit(self._work_in_thread) for _ in range(concurrency)]:
                    thread.result()
        wrap_up(self._job.pk)
        self._job.refresh_from_db()

    def _work_in_thread(self) -> None:
        try:
            self._work()
        except BaseException:
            self._has_failed = True
            raise
        finally:
            connections.close_all()

    def _work(self) -> None:
        schedule = pauses()
        while not (self._has_failed or self._give_up()):
            if self._perform_one():
                schedule = pauses()
            elif self._advance():
                time.sleep(next(schedule))
            else:
                return

    def _perform_one(self) -> bool:
        claim = object()
        for waiting in self._waiting():
            if self._claims.setdefault(waiting.id, claim) is claim:
                try:
                    return attempt(*waiting, visit_of=visit_of) != "deferred"
                finally:
                    del self._claims[waiting.id]
        return False

    @borrowed_connections()
    def _waiting(self) -> list[Waiting]:
        job = self._job
        own = Operation.objects.filter(state=State.RESERVED, actor_id=job.actor_id, crawl_id=job.pk)
        return [Waiting(*row) for row in own.order_by("created_at").values_list(*Waiting._fields)]

    @borrowed_connections()
    def _advance(self) -> bool:
        """Do for this crawl what a worker's other threads would, and return whether it runs on."""
        row = Crawl.objects.filter(pk=self._job.pk, state=CrawlState.RUNNING)
        if must_reap := time.monotonic() >= self._reap_at:
            self._reap_at = time.monotonic() + REAP_SECONDS
            reap(actor_id=self._job.actor_id)
        if must_reap or scheduling.is_due(self._job.pk):
            scheduling.advance(self._job.pk)
        return row.exists()
