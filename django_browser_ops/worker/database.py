"""Taking work straight from the database."""

import logging
import threading

from django.db import connections

from django_browser_ops.crawling.visit import visit_of
from django_browser_ops.db.polling import pauses
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    close_stale_connections,
    connection,
    drop_connection,
)
from django_browser_ops.lifecycle.lease import Lease, acquire
from django_browser_ops.models.backlog import next_of, waiting_actors
from django_browser_ops.runner.attempt import perform_leased
from django_browser_ops.worker.team import Team

logger = logging.getLogger(__name__)

RECONNECT_SECONDS = 1
PAUSE_AFTER_WORK = 0.004
"""The first pause after an operation is short, because its caller often enqueues another."""


class DatabaseSource:
    """Feeds worker threads by polling the database, taking actors in turn.

    Only one idle thread polls at a time. The others wait for its lock.
    """

    def __init__(self, stopping: threading.Event, team: Team | None = None) -> None:
        self._team = team or Team(1)
        self._stopping = stopping
        self._polling = threading.Lock()
        self._slot_freed = threading.Event()
        self._last_actor = ""

    def serve(self) -> None:
        try:
            while lease := self._wait_for_lease():
                close_stale_connections()
                perform_leased(lease, visit_of)
                self._slot_freed.set()
        finally:
            connections.close_all()

    def take(self) -> Lease | None:
        """Lease the next operation in turn, if one can start now."""
        with self._polling:
            return None if self._stopping.is_set() else self._take()

    def _wait_for_lease(self) -> Lease | None:
        with self._polling:
            schedule = pauses()
            while not self._stopping.is_set():
                if self._slot_freed.wait(pause := next(schedule)):
                    self._slot_freed.clear()
                    schedule = pauses(shortest=PAUSE_AFTER_WORK)
                    next(schedule)
                elif self._team.has_another_found_no_work(within=pause):
                    continue
                if not self._stopping.is_set() and (lease := self._take()):
                    return lease
                self._team.report_no_work()
        return None

    @borrowed_connections()
    def _take(self) -> Lease | None:
        was_connected = connection().connection is not None
        try:
            actor_id = None
            for actor_id in waiting_actors(after=self._last_actor):
                if lease := _lease_next(actor_id):
                    self._last_actor = actor_id
                    return lease
            if actor_id is None:  # Nobody waits for a turn, so later looks need not wrap round.
                self._last_actor = ""
        except DATABASE_TROUBLE as error:
            logger.warning("The database is away (%s); trying again.", type(error).__name__)
            drop_connection()
            # Pause only if connecting failed. After a database restart each thread finds its own
            # connection dead, and a pause for each would hold up the rest.
            if not was_connected:
                self._stopping.wait(RECONNECT_SECONDS)
        return None


def _lease_next(actor_id: str) -> Lease | None:
    """Lease the actor's next operation, going past actions that turn out to wait for their turn."""
    tried = None
    while (waiting := next_of(actor_id)) and waiting != tried:
        if isinstance(lease := acquire(waiting.id, actor_id, skip_locked=True), Lease):
            return lease
        tried = waiting
    return None
