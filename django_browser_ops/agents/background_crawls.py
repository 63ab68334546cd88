"""Crawls that go on in this process after the tool call that started them has replied."""

import threading
from uuid import UUID

from django.db import connections

from django_browser_ops.api import cancel_crawl
from django_browser_ops.db.transactions import connection
from django_browser_ops.models import Crawl


class BackgroundCrawls:
    """Performs each crawl in a thread, for a server that has no worker."""

    def __init__(self) -> None:
        self._running: dict[UUID, tuple[str, threading.Thread]] = {}
        self._lock = threading.Lock()

    def start(self, job: Crawl) -> None:
        """Begin to perform a crawl, unless a thread has it already."""
        if connection().in_atomic_block:  # No other thread sees a test case's transaction.
            _perform(job.pk)
            return
        with self._lock:
            if job.pk not in self._running:
                thread = threading.Thread(target=self._work, args=(job.pk,), daemon=True)
                self._running[job.pk] = job.actor_id, thread
                thread.start()

    def close(self) -> None:
        """Cancel the crawls that still run, since nobody will finish them."""
        with self._lock:
            running = dict(self._running)
        for crawl_id, (actor_id, _) in running.items():
            cancel_crawl(crawl_id, actor_id=actor_id)
        for _, thread in running.values():
            thread.join()

    def _work(self, crawl_id: UUID) -> None:
        try:
            _perform(crawl_id)
        finally:
            connections.close_all()
            with self._lock:
                del self._running[crawl_id]


def _perform(crawl_id: UUID) -> None:
    from django_browser_ops.api.inline_crawls import InlineCrawl  # It loads the backends.

    InlineCrawl(Crawl.objects.get(pk=crawl_id)).perform()
