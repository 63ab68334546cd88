"""The few threads that use the database on behalf of a loop's many operations.

Django gives each thread a connection of its own, so an operation's thread makes no query itself.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial, wraps
from queue import SimpleQueue
from typing import Any, Literal, ParamSpec, TypeVar

from django.db import connections

from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import DATABASE_TROUBLE, connection, drop_connection

P = ParamSpec("P")
T = TypeVar("T")

Purpose = Literal["operations", "signals"]
SIZES: dict[Purpose, int] = {"operations": 3, "signals": 2}
"""Signals have threads of their own, so that a slow receiver delays no running operation."""

_TRUSTED_SECONDS = 0.5
"""A connection that has idled for longer is tested first, since the database may have restarted."""

_local = threading.local()


class Threads:
    """Makes calls in up to ``size`` threads, which are started as they are needed.

    Unlike those of a ``ThreadPoolExecutor``, one that hangs does not keep the process from exiting.
    """

    def __init__(self, size: int, *, name: str) -> None:
        self._size, self._name = size, name
        self._calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._unfinished = 0
        self._is_closed = False
        self._lock = threading.Lock()

    def submit(self, call: Callable[[], T]) -> Future[T]:
        future: Future[T] = Future()
        with self._lock:
            if self._is_closed:
                raise SystemExit  # Only a thread that outlived an abort gets here. It ends quietly.
            self._calls.put((call, future))
            self._unfinished += 1
            if len(self._threads) < min(self._unfinished, self._size):
                thread = threading.Thread(target=self._serve, name=self._name, daemon=True)
                self._threads.append(thread)
                thread.start()
        return future

    def close(self) -> list[threading.Thread]:
        """Have the threads end after the calls that are queued, and return them."""
        with self._lock:
            self._is_closed = True
            for _ in self._threads:
                self._calls.put(None)
        return self._threads

    def _serve(self) -> None:
        while queued := self._calls.get():
            self._call(*queued)
            del queued  # It may hold a whole page.
        connections.close_all()

    def _call(self, call: Callable[[], T], future: Future[T]) -> None:
        try:
            answer = partial(future.set_result, call())
        except BaseException as error:
            answer = partial(future.set_exception, error)
        with self._lock:
            self._unfinished -= 1
        answer()


class SharedThreads:
    """The database threads of one loop."""

    def __init__(self) -> None:
        self.by_purpose = {name: Threads(size, name=name) for name, size in SIZES.items()}

    def serve_this_thread(self) -> None:
        _local.shared = self

    def close(self) -> list[threading.Thread]:
        return [thread for each in self.by_purpose.values() for thread in each.close()]


def in_shared_thread(purpose: Purpose) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Decorate a function that uses the database. Outside a loop's threads, it is simply called."""

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
            call = borrowed_connections()(partial(function, *args, **kwargs))
            if (shared := getattr(_local, "shared", None)) is None:
                return call()
            future: Future[T] = shared.by_purpose[purpose].submit(partial(_reconnecting, call))
            return future.result()

        return wrapper

    return decorate


def _reconnecting(call: Callable[[], T]) -> T:
    """Make a call, without leaving a connection that failed to the next caller."""
    if time.monotonic() - getattr(_local, "used_at", 0) > _TRUSTED_SECONDS:
        for db in connections.all(initialized_only=True):
            if db.connection is not None and not db.is_usable():
                db.close()
    try:
        return call()
    except DATABASE_TROUBLE:
        drop_connection()
        raise
    finally:
        _local.used_at = time.monotonic()
        for db in connections.all(initialized_only=True):
            if db is not connection():  # The host's own, as Django does after a request.
                db.close_if_unusable_or_obsolete()
            elif db.errors_occurred:
                db.close()
