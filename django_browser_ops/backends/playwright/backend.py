"""The default backend: Chromium, driven by Playwright."""

import atexit
import os
import threading
from dataclasses import replace
from uuid import uuid4

from django_browser_ops.backends.base import Session
from django_browser_ops.backends.context_options import ContextOptions
from django_browser_ops.backends.playwright import kept_sessions
from django_browser_ops.backends.playwright.calls import call
from django_browser_ops.backends.playwright.chromium import Chromium
from django_browser_ops.backends.playwright.kept_tabs import TabKey
from django_browser_ops.backends.playwright.pool import Pool
from django_browser_ops.backends.playwright.tab_backend import TabBackend, TabSession
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.runtime import event_loop
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import LeasedOperation

_lock = threading.Lock()
_pools: dict[int, Pool] = {}


class PlaywrightBackend(TabBackend[TabSession]):
    """Gives each operation a fresh Chromium context behind an egress gate of its own.

    Only the pages of one crawl and one site follow one another in a context.

    It takes no arguments. All instances in a process share one running browser, which is found by
    ``BROWSER_OPS["BROWSER_EXECUTABLE"]`` or in the usual places.
    """

    def warm(self, *, spares: int) -> Chromium:
        """Launch the browser now rather than for the first operation, and return it.

        Args:
            spares: How many tabs to keep prepared for the operations to come.
        """
        return call(_pool().warm(spares))

    def close(self) -> None:
        """Close the process's browser. The next operation launches another."""
        event_loop.call(_pool().close())

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        session = Session(id=uuid4().hex)

        async def start() -> None:
            options = ContextOptions.of(context)
            if is_restored := kept_sessions.fits_a_spare_tab(operation):
                options = replace(options, storage_state=None)
            tab = await _pool().acquire(options, TabKey.of(operation))
            self._sessions[session.id] = TabSession(tab, operation)
            if is_restored and not tab.pages_cleared:
                await kept_sessions.restore(tab, operation)

        try:
            call(start(), operation)
            if (opened := self._sessions[session.id]).tab.pages_cleared:
                # The site may show a cookie that an earlier page got, and replace it in one answer.
                opened.page.learn_cookies()
        except BrowserOpsError:
            # The tab may have become ready just as the wait for it ended.
            self.end_session(session=session, operation=operation)
            raise
        return session

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        key = TabKey.of(operation) if operation.status == "ok" else None
        if key and not session.url.startswith(f"{key.origin}/"):
            key = None

        async def end() -> bool:
            opened = self._sessions.pop(session.id, None)
            return opened is None or await _pool().release(opened.tab, key)

        return call(end())


def _pool() -> Pool:
    # One pool for each process, because a forked child cannot use its parent's browser.
    with _lock:
        if (pid := os.getpid()) not in _pools:
            _pools[pid] = Pool()
        return _pools[pid]


@atexit.register
def _close_at_exit() -> None:
    if pool := _pools.get(os.getpid()):
        event_loop.call(pool.close())
