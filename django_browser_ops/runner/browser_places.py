"""Keeping the fetches that turn out to need a browser within the limits for browsers."""

import threading
from contextlib import ExitStack
from weakref import WeakValueDictionary

from django_browser_ops.egress.switch import clock
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.models.states import Lane
from django_browser_ops.values.budget import LIMITS

_CHECK_SECONDS = 0.25

_lock = threading.Lock()
_of_actors: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()


class BrowserPlace(ExitStack):
    """One operation's place among the process's browser sessions, from ``take`` to ``close``.

    Args:
        lease: The operation's lease.
        places: Those of the loop that runs it, if it runs several at once.
    """

    def __init__(self, lease: Lease, places: threading.Semaphore | None) -> None:
        super().__init__()
        self._lease = lease
        self._wanted = [places] if places else []
        operation = lease.operation
        if operation.lane == Lane.FETCH and not operation.has_own_limit:
            default = threading.Semaphore(LIMITS["max_concurrent"].default)
            with _lock:
                self._wanted.insert(0, _of_actors.setdefault(operation.actor_id, default))

    def take(self) -> None:
        """Wait for the place. As with a slot, the wait is no part of ``max_seconds``."""
        switch = self._lease.switch
        while self._wanted:
            since = clock()
            if self._wanted[0].acquire(timeout=_CHECK_SECONDS):
                self.callback(self._wanted.pop(0).release)
            switch.postpone(clock() - since)
            if self._wanted:
                switch.check()
