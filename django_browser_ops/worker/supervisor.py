"""Runs several worker processes as one, and replaces any that dies."""

import gc
import logging
import multiprocessing
import signal
import sys
import time
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from django.db import connections

from django_browser_ops.errors import BrowserOpsError, ProviderError
from django_browser_ops.worker.process import Worker
from django_browser_ops.worker.team import Team

logger = logging.getLogger(__name__)

LOOK_EVERY_SECONDS = 0.2
FIRST_BACK_OFF = 0.5
LONGEST_BACK_OFF = 30
"""The longest wait to replace a process. One that has lived this long resets the back-off."""
MOST_DEATHS_IN_A_BURST = 5
ABORT_SECONDS = 20
"""How long the processes have to exit after a second signal. Then they are killed."""


@dataclass(slots=True)
class _Child:
    """One place in the team, with the process that fills it or the time when the next one will."""

    number: int
    process: BaseProcess | None = None
    starts_at: float = 0
    deaths: int = 0


class Supervisor:
    """Forks the workers and waits for them. It has no thread or connection, so forking is safe.

    Args:
        processes: How many workers to keep running.
        concurrency: How many operations each runs at once.
        burst: Whether to exit once no work is left.
    """

    def __init__(self, *, processes: int, concurrency: int, burst: bool = False) -> None:
        self._concurrency = concurrency
        self._burst = burst
        self._team = Team(processes)
        self._children = [_Child(number) for number in range(processes)]
        self._signals = 0
        self._worker: Worker | None = None
        self._failure = ""

    def stop(self) -> None:
        """Have every worker finish its operations and exit; on a second call, abort them.

        It takes no lock, so a signal handler may call it. A forked process inherits that handler,
        and there it stops that process's worker alone.
        """
        self._signals += 1
        if self._worker:
            self._worker.stop()

    def run(self) -> None:
        """Return when every worker has exited. Raise if one could not start, or ended badly."""
        _close_connections()
        # A collection writes to every object, which would make each process copy shared pages.
        gc.collect()
        gc.freeze()
        try:
            while self._children and self._signals < 2:
                self._tend()
            deadline = time.monotonic() + ABORT_SECONDS
            while self._children and time.monotonic() < deadline:
                self._tend()
        except BaseException:
            self._team.ask_to_stop(1)
            raise
        finally:
            gc.unfreeze()
        for child in self._children:
            if child.process:
                child.process.kill()
                child.process.join()
                self._failure = f"Worker process {child.process.pid} did not abort, and was killed."
        if self._failure:
            raise ProviderError(self._failure)

    @property
    def _stop_requests(self) -> int:
        return max(self._signals, bool(self._failure))

    def _tend(self) -> None:
        self._team.ask_to_stop(self._stop_requests)
        for child in list(self._children):
            if child.process:
                if child.process.exitcode is not None:
                    self._note_exit(child, child.process)
            elif self._stop_requests:
                self._children.remove(child)
            elif time.monotonic() >= child.starts_at:
                self._start(child)
        if self._children:
            running = [child.process.sentinel for child in self._children if child.process]
            wait(running, LOOK_EVERY_SECONDS)

    def _start(self, child: _Child) -> None:
        process = multiprocessing.get_context("fork").Process(target=self._work, args=[child])
        child.starts_at = time.monotonic()
        try:
            process.start()
        except OSError as error:
            self._replace(child, f"A worker process could not be forked: {error.strerror}.")
        else:
            child.process = process

    def _work(self, child: _Child) -> None:
        """Run one worker. This is all that a forked process does."""
        self._team.number = child.number
        self._worker = Worker(concurrency=self._concurrency, burst=self._burst, team=self._team)
        try:
            self._worker.run()
        except BrowserOpsError as error:
            logger.error("%s", error.message)
            sys.exit(1)

    def _note_exit(self, child: _Child, process: BaseProcess) -> None:
        status, child.process = process.exitcode or 0, None
        ending = f"exited with status {status}"
        if status < 0:
            ending = f"was ended by signal {-status} ({signal.strsignal(-status)})"
        news = f"Worker process {process.pid} {ending}."
        process.close()
        if self._stop_requests or (self._burst and not status):
            self._children.remove(child)
            self._failure = self._failure or (news if status else "")
        else:
            self._replace(child, news)

    def _replace(self, child: _Child, news: str) -> None:
        """Plan the next process for a place, or give up if it would fare no better."""
        now = time.monotonic()
        child.deaths = 1 if now - child.starts_at > LONGEST_BACK_OFF else child.deaths + 1
        if not self._team.has_been_ready(child.number):
            self._failure = f"The workers could not start. {news}"
        elif self._burst and child.deaths >= MOST_DEATHS_IN_A_BURST:
            self._failure = f"The workers keep dying. {news}"
        else:
            pause = min(FIRST_BACK_OFF * 2 ** min(child.deaths - 1, 16), LONGEST_BACK_OFF)
            child.starts_at = now + pause
            logger.warning("%s Another starts in %g s.", news, pause)


def _close_connections() -> None:
    """Close every connection and pool, which forked processes would otherwise share."""
    for db in connections.all(initialized_only=True):
        db.close()
        if getattr(db, "pool", None):
            db.close_pool()  # type: ignore[attr-defined]
