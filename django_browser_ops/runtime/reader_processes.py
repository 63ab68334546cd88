"""Processes at a low priority, in which long reads hold up no other thread and can be stopped.

They are started afresh, not forked: a fork would inherit the locks that other threads hold, and
every session's sockets.
"""

import atexit
import os
import pickle
import threading
from collections.abc import Callable
from multiprocessing.connection import Pipe
from typing import Any, TypeVar

from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import ProviderError
from django_browser_ops.reading.interpreter import start_python
from django_browser_ops.reading.snapshot.pickling import dumps
from django_browser_ops.runtime.cores import core_count

T = TypeVar("T")

IDLE_SECONDS = 10
"""How long a process is kept for the next read. Then its memory is given back."""
FEWEST_AT_ONCE = 4

_SWITCH_POLL_SECONDS = 0.05
_MAIN = "django_browser_ops.runtime.reader_main"


class ReaderDied(ProviderError):
    """A reader process ended in the middle of a call."""


class _Reader:
    """One process, which makes one call at a time."""

    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        with theirs:
            self._process = start_python("-m", _MAIN, stdin=theirs.fileno())

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, request: bytes, switch: DeadMansSwitch) -> tuple[Any, Exception | None]:
        """Return what the call returned and what it raised."""
        try:
            self._pipe.send_bytes(request)
            while not self._pipe.poll(_SWITCH_POLL_SECONDS):
                switch.check()
            return pickle.loads(self._pipe.recv_bytes())  # type: ignore[no-any-return]
        except (EOFError, OSError):
            message = "The process that was reading this large page died, perhaps short of memory."
            raise ReaderDied(message, retryable=True) from None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()


class ReaderPool:
    """Starts reader processes as they are needed, and ends each once it has idled for a while."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Start with no readers, as a forked process must: those that exist are its parent's."""
        self._places = threading.Semaphore(max(core_count(), FEWEST_AT_ONCE))
        self._lock = threading.Lock()
        self._idle: dict[_Reader, threading.Timer] = {}

    def call(self, work: Callable[[], T], switch: DeadMansSwitch) -> T:
        """Return what ``work`` returns in a reader process, which is killed if the switch trips.

        ``work`` is pickled, so it is a module's function or a ``partial`` of one.
        """
        while not self._places.acquire(timeout=_SWITCH_POLL_SECONDS):
            switch.check()
        try:
            request = dumps(work)
            reader = self._take()
            try:
                value, error = reader.call(request, switch)
            except BaseException:
                reader.close()
                raise
            self._keep(reader)
        finally:
            self._places.release()
        if error:
            raise error
        return value  # type: ignore[no-any-return]

    def close(self) -> None:
        """End the idle processes now."""
        for reader in list(self._idle):
            self._retire(reader)

    def _take(self) -> _Reader:
        with self._lock:
            while self._idle:
                reader, timer = self._idle.popitem()
                timer.cancel()
                if reader.is_alive():
                    return reader
                reader.close()
        return _Reader()

    def _keep(self, reader: _Reader) -> None:
        timer = threading.Timer(IDLE_SECONDS, self._retire, [reader])
        timer.daemon = True
        with self._lock:
            self._idle[reader] = timer
            timer.start()

    def _retire(self, reader: _Reader) -> None:
        with self._lock:
            timer = self._idle.pop(reader, None)
        if timer:
            timer.cancel()
            reader.close()


reader_pool = ReaderPool()
os.register_at_fork(after_in_child=reader_pool.reset)
atexit.register(reader_pool.close)
