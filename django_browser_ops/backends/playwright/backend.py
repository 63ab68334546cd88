import atexit
import os
import threading
from uuid import uuid4

from django_browser_ops.backends import loop
from django_browser_ops.backends.base import (
    Backend,
    Capabilities,
    Closure,
    LeasedOperation,
    Session,
    UnsettledOperation,
)
from django_browser_ops.backends.playwright.chromium import Chromium
from django_browser_ops.backends.playwright.pool import Pool
from django_browser_ops.backends.playwright.profile import Profile
from django_browser_ops.backends.playwright.session import OpenSession, call
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.action import Action
from django_browser_ops.values.context import Context

_lock = threading.Lock()
_pools: dict[int, Pool] = {}


class PlaywrightBackend(Backend):
    """Real Chromium behind the gate. All instances in a process share one warm browser."""

    capabilities = Capabilities(enforces_egress=True, act=True, capture=True, reconcile=True)

    def __init__(self) -> None:
        self._sessions: dict[str, OpenSession] = {}

    def warm(self, *, spares: int) -> Chromium:
        """Launch the browser now, and keep this many tabs prepared."""
        return call(_pool().warm(spares))

    def close(self) -> None:
        """Close the process's browser. The next operation launches another."""
        loop.call(_pool().close())

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        session = Session(id=uuid4().hex)

        async def start() -> None:
            tab = await _pool().acquire(Profile.of(context))
            self._sessions[session.id] = OpenSession(tab, operation)

        try:
            call(start(), operation)
        except BrowserOpsError:
            # The tab may have become ready just as the wait for it ended.
            self.end_session(session=session, operation=operation)
            raise
        return session

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].navigate(session, url)

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        return self._sessions[session.id].read()

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        return self._sessions[session.id].capture(kind)

    def locate(
        self, *, session: Session, action: Action, to_act: bool, operation: LeasedOperation
    ) -> str:
        return self._sessions[session.id].locate(action, to_act=to_act)

    def act(self, *, session: Session, action: Action, operation: LeasedOperation) -> Session:
        return self._sessions[session.id].act(session, action)

    def refused(self, *, session: Session) -> list[str]:
        return self._sessions[session.id].tab.gate.refused

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        async def end() -> bool:
            opened = self._sessions.pop(session.id, None)
            return opened is None or await _pool().release(opened.tab)

        return call(end())

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        # The gate is the session's only way out, and it never outlives the lease. So this holds
        # even when the worker's machine is gone.
        return "closed" if operation.lease_is_over else "unknown"


def _pool() -> Pool:
    # By process, because a forked child cannot use its parent's browser.
    with _lock:
        if (pid := os.getpid()) not in _pools:
            _pools[pid] = Pool()
        return _pools[pid]


@atexit.register
def _close_at_exit() -> None:
    if pool := _pools.get(os.getpid()):
        loop.call(pool.close())
