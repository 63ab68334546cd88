"""The part of a worker that indexes the crawls that have ended."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from django_browser_ops.db.shared_threads import SharedThreads
from django_browser_ops.db.transactions import DATABASE_TROUBLE
from django_browser_ops.errors import ProviderError
from django_browser_ops.models import IndexTask
from django_browser_ops.search import tasks
from django_browser_ops.search.indexing import take_turn

logger = logging.getLogger(__name__)

POLL_SECONDS = 2
AFTER_FAILURE_SECONDS = 30
RECENT = timedelta(days=1)
"""A crawl that ended longer than this before the worker's start is indexed once it is searched."""
_OVERLAP = timedelta(minutes=1)
"""Clocks differ, and a crawl's end is committed a moment after its time was taken."""
_STRETCH_SECONDS = 0.01
_REST = 4
"""How many times as long as it has worked it rests, while the worker has operations."""


class Indexer:
    """Takes turns on the tasks that are due.

    Args:
        is_busy: Whether the worker has operations in hand, which come first.
        is_stopping: Whether to give up the page in hand and return.
    """

    def __init__(self, *, is_busy: Callable[[], object], is_stopping: Callable[[], object]) -> None:
        self._is_busy, self._is_stopping = is_busy, is_stopping
        self._since = timezone.now() - RECENT
        self._rested_at = time.monotonic()

    def keep_indexing(self, shared: SharedThreads, stopping: threading.Event) -> None:
        """Index until ``stopping`` is set, with no database connection of this thread's own."""
        shared.serve_this_thread()
        pause = POLL_SECONDS
        while not stopping.wait(pause):
            pause = POLL_SECONDS if self.index_waiting() else AFTER_FAILURE_SECONDS

    def index_waiting(self) -> bool:
        """Work until no task is due, and return whether that went without a fault."""
        try:
            while not self._is_stopping() and self._take_turn():
                pass
        except (_Stopped, *DATABASE_TROUBLE):
            pass  # The loop reports a database that is away.
        except ProviderError as error:
            logger.error("%s", error.message)
            return False
        except Exception:
            logger.exception("Indexing failed, and will be tried again.")
            return False
        return True

    def _take_turn(self) -> bool:
        now = timezone.now()
        tasks.request_ended(since=self._since)
        self._since, self._rested_at = now - _OVERLAP, time.monotonic()
        return take_turn(IndexTask.objects.all(), self._pace)

    def _pace(self) -> None:
        if self._is_stopping():
            raise _Stopped
        if (worked := time.monotonic() - self._rested_at) >= _STRETCH_SECONDS:
            if self._is_busy():
                time.sleep(_REST * min(worked, 5 * _STRETCH_SECONDS))
            self._rested_at = time.monotonic()


class _Stopped(SystemExit):
    """Ends a turn at once, and gives its task back."""
