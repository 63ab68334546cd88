"""The page that a session is showing. Its methods run in the operation's thread."""

from collections.abc import Coroutine
from dataclasses import replace
from typing import Any, TypeVar

from django_browser_ops.backends.base import Session
from django_browser_ops.backends.playwright.calls import call
from django_browser_ops.backends.playwright.navigation import PdfServed
from django_browser_ops.backends.playwright.page_loader import PageLoader, RawSnapshot
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import BudgetExhausted, HttpError
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.from_pdf import read_pdf
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.redaction import SHORTEST_COOKIE

T = TypeVar("T")


class CurrentPage:
    """Opens a session's page, and keeps its scrubbed snapshot until the page may have changed."""

    def __init__(self, tab: Tab, operation: LeasedOperation) -> None:
        self.tab = tab
        self.loader = PageLoader(tab, operation)
        self.pdf: bytes | None = None
        """The file, if the URL gave a PDF. The tab is then blank."""
        self._operation = operation
        self._snapshot: Snapshot | None = None

    def navigate(self, session: Session, url: str) -> Session:
        operation = self._operation
        try:
            return self.arrive(session, self.loader.open(url))
        except BudgetExhausted as error:
            if (selector := operation.request.wait_for) and operation.switch.remaining <= 0:
                message = f"{error} It was waiting for the page to show wait_for={selector!r}."
                raise BudgetExhausted(message, retryable=True) from None
            raise

    def read(self) -> Snapshot:
        """Return the scrubbed snapshot, and take one first if none is kept."""
        if self._snapshot is None:
            self._snapshot = self._scrubbed(self.unscrubbed_snapshot())
        return self._snapshot

    def forget_snapshot(self) -> None:
        """Make the next ``read`` take a new snapshot."""
        self._snapshot = None

    def arrive(self, session: Session, work: Coroutine[Any, Any, RawSnapshot]) -> Session:
        """Keep the snapshot that ``work`` gives, and return the session with its URL and status."""
        navigation = self.loader.navigation
        try:
            snapshot = _parse(self.call(work))
        except HttpError:
            return replace(session, url=navigation.url, http_status=navigation.status)
        except PdfServed as served:
            self.pdf = served.content
            snapshot = read_pdf(self.pdf, url=navigation.url, check=self._operation.switch.check)
        url, self._snapshot = snapshot.url, self._scrubbed(snapshot)
        return replace(session, url=url, http_status=navigation.status)

    def unscrubbed_snapshot(self) -> Snapshot:
        """Return a new snapshot without waiting. It may hold secrets, and must not be stored."""
        return _parse(self.call(self.loader.snapshot(settle=False)))

    def learn_cookies(self) -> None:
        """Add a login's cookies to the redactor, since the site may have set or renewed some."""
        operation = self._operation
        if (operation.context.storage_state or operation.context.secrets) and not self.pdf:
            operation.redactor.add(
                cookie["value"]
                for cookie in self.call(self.tab.context.cookies())
                if len(cookie["value"]) >= SHORTEST_COOKIE * (1 if cookie["httpOnly"] else 2)
            )

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        """Run browser work, and stop it with the page's error if the main frame fails."""
        return call(self.loader.navigation.guard(work), self._operation)

    def _scrubbed(self, snapshot: Snapshot) -> Snapshot:
        self.learn_cookies()
        return scrub(snapshot, self._operation.redactor)


def _parse(raw: RawSnapshot) -> Snapshot:
    # Parsing runs in the operation's thread, to keep the browser's loop free.
    snapshot = Snapshot.from_browser(raw.frame)
    snapshot.truncated |= not raw.complete
    return snapshot
