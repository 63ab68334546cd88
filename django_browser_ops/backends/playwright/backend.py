import atexit
import os
import threading
from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar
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
from django_browser_ops.backends.playwright import files
from django_browser_ops.backends.playwright.chromium import Chromium
from django_browser_ops.backends.playwright.navigation import PdfServed
from django_browser_ops.backends.playwright.pool import Pool
from django_browser_ops.backends.playwright.profile import Profile
from django_browser_ops.backends.playwright.visit import Visit
from django_browser_ops.errors import BrowserOpsError, BudgetExhausted, HttpError, ProviderError
from django_browser_ops.reading.metadata import page_metadata
from django_browser_ops.reading.pdf import read_pdf
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.context import Context

T = TypeVar("T")

_lock = threading.Lock()
_pools: dict[int, Pool] = {}


class PlaywrightBackend(Backend):
    """Real Chromium behind the gate. All instances in a process share one warm browser."""

    capabilities = Capabilities(enforces_egress=True, capture=True, reconcile=True)

    def __init__(self) -> None:
        self._visits: dict[str, Visit] = {}
        self._snapshots: dict[str, Snapshot] = {}
        self._pdfs: dict[str, bytes] = {}

    def warm(self, *, spares: int) -> Chromium:
        """Launch the browser now, and keep this many tabs prepared."""
        return _call(_pool().warm(spares))

    def close(self) -> None:
        """Close the process's browser. The next operation launches another."""
        loop.call(_pool().close())

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        session = Session(id=uuid4().hex)

        async def start() -> None:
            self._visits[session.id] = Visit(await _pool().acquire(Profile.of(context)), operation)

        try:
            _call(start(), operation)
        except BrowserOpsError:
            # The tab may have become ready just as the wait for it ended.
            self.end_session(session=session, operation=operation)
            raise
        return session

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        visit = self._visits[session.id]
        navigation = visit.navigation
        try:
            capture = _call(navigation.guard(visit.open(url)), operation)
        except HttpError:
            return replace(session, url=navigation.url, http_status=navigation.status)
        except PdfServed as served:
            url, check = navigation.url, operation.switch.check
            self._snapshots[session.id] = read_pdf(served.content, url=url, check=check)
            self._pdfs[session.id] = served.content
            return replace(session, url=url, http_status=navigation.status)
        except BudgetExhausted as error:
            if (selector := operation.request.wait_for) and operation.switch.remaining <= 0:
                message = f"{error} It was waiting for the page to show wait_for={selector!r}."
                raise BudgetExhausted(message, retryable=True) from None
            raise
        # Parsed here, in the operation's thread, to keep the browser's loop free.
        snapshot = self._snapshots[session.id] = Snapshot.from_capture(capture.frame)
        snapshot.truncated |= not capture.complete
        return replace(session, url=snapshot.url, http_status=navigation.status)

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        return self._snapshots[session.id]

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        tab = self._visits[session.id].tab
        if pdf := self._pdfs.get(session.id):
            return pdf if kind == "pdf" else None
        if kind == "screenshot":
            return _call(files.screenshot(tab), operation)
        if kind == "pdf":
            return _call(files.print_pdf(tab), operation)
        if url := page_metadata(self._snapshots[session.id]).get("image"):
            # A picture that hangs must leave time to store what was read.
            seconds = operation.switch.remaining / 2
            return _call(files.fetch_image(tab, url, seconds=seconds), operation)
        return None

    def refused(self, *, session: Session) -> list[str]:
        return self._visits[session.id].tab.gate.refused

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        async def end() -> bool:
            visit = self._visits.pop(session.id, None)
            return visit is None or await _pool().release(visit.tab)

        self._snapshots.pop(session.id, None)
        self._pdfs.pop(session.id, None)
        return _call(end())

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        # The gate is the session's only way out, and it never outlives the lease. So this holds
        # even when the worker's machine is gone.
        return "closed" if operation.lease_is_over else "unknown"


def _call(work: Coroutine[Any, Any, T], operation: LeasedOperation | None = None) -> T:
    try:
        return loop.call(work, operation.switch if operation else None)
    except Exception as error:
        if operation:
            # A shut gate makes the page fail in all sorts of ways. The switch knows the cause.
            operation.switch.check()
        if isinstance(error, BrowserOpsError | PdfServed):
            raise
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise ProviderError(f"The browser failed: {cause}", retryable=True) from error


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
