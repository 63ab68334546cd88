"""Committing the writes of several threads together, on SQLite.

SQLite has one writer at a time, each commit waits for the disk, and a writer that finds the
database busy sleeps before it tries again. So the threads of a process take turns here instead, and
whichever has the turn also makes the writes of those that wait. PostgreSQL groups commits itself.
"""

import os
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from django.db import transaction

from django_browser_ops.db.transactions import connection

T = TypeVar("T")


@dataclass(slots=True)
class _Write:
    run: Callable[[], Any]
    is_waiting: bool = True
    is_committed: bool = False
    result: Any = None


class _Writers:
    """The writes that wait for a commit to one database, and the turn to make one."""

    def __init__(self) -> None:
        self.turn = threading.RLock()  # An `on_commit` callback may write again.
        self.waiting: deque[_Write] = deque()

    def take_waiting(self) -> list[_Write]:
        taken = [self.waiting.popleft() for _ in range(len(self.waiting))]
        group = [write for write in taken if write.is_waiting]
        for write in group:
            write.is_waiting = False
        return group


_writers: dict[str, _Writers] = {}
os.register_at_fork(after_in_child=_writers.clear)


def commit_with_others(write: Callable[[], T]) -> T:
    """Run a function that writes, and return its result once that is committed.

    It must be atomic by itself, and write before it reads. Another thread may run it, and if the
    shared transaction fails, this thread runs it again alone. Other writers wait for it and for
    its ``on_commit`` callbacks, so neither may call the host's code.
    """
    db = connection()
    if db.vendor != "sqlite" or db.in_atomic_block:
        return write()
    writers = _writers.get(db.alias) or _writers.setdefault(db.alias, _Writers())
    writers.waiting.append(own := _Write(write))
    try:
        with writers.turn:
            if own.is_waiting:
                if len(group := writers.take_waiting()) == 1:
                    return write()
                _commit(group, db.alias)
    finally:
        own.is_waiting = False  # If this thread was interrupted, nobody writes for it later.
    return cast(T, own.result) if own.is_committed else write()


def _commit(group: list[_Write], alias: str) -> None:
    def mark_committed() -> None:
        for write in group:
            write.is_committed = True

    # A write that fails here fails again when it runs alone, in the thread that can handle it.
    with suppress(Exception), transaction.atomic(using=alias):
        transaction.on_commit(mark_committed, using=alias)
        for write in group:
            write.result = write.run()
