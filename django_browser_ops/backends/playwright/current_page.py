"""The page that a session is showing. Its methods run in the operation's thread."""

import math
import time
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from django_browser_ops.backends.base import Session
from django_browser_ops.backends.document_files import snapshot_of_document
from django_browser_ops.backends.embedded_pdfs import add_embedded_pdfs
from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.calls import call
from django_browser_ops.backends.playwright.navigation import DocumentServed
from django_browser_ops.backends.playwright.page_loader import PageLoader, RawSnapshot
from django_browser_ops.backends.playwright.pdfs import fetch_pdf, shown_file
from django_browser_ops.backends.playwright.readiness import NotReady
from django_browser_ops.backends.playwright.refused_requests import RefusedRequests
from django_browser_ops.backends.playwright.step_warnings import about_dropped
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.backends.playwright.wrong_encoding import wrong_encoding
from django_browser_ops.backends.redirects import MAX_RELOADS
from django_browser_ops.errors import (
    BrowserOpsError,
    BudgetExhausted,
    Cancelled,
    FencedOut,
    HttpError,
    UnsupportedContent,
)
from django_browser_ops.reading.obstacles import is_bot_challenge
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode

T = TypeVar("T")
Begin = Callable[[], Coroutine[Any, Any, RawSnapshot]]

_HIDDEN_SOURCE = "%FILE-SOURCE%"
"""All that ``hide_file_source.js`` leaves of a file that is labelled as HTML."""


class CurrentPage:
    """Opens a session's page, and keeps its scrubbed snapshot until the page may have changed."""

    def __init__(self, tab: Tab, operation: LeasedOperation) -> None:
        self.tab = tab
        self.loader = PageLoader(tab, operation)
        self.file: bytes | None = None
        """The file, if a PDF or an office file is read in place of what the tab shows."""
        self.has_embedded_pdfs = False
        self._operation = operation
        self._snapshot: Snapshot | None = None
        self._unreadable: BrowserOpsError | None = None
        self._refused = RefusedRequests(tab)

    def navigate(self, session: Session, url: str) -> Session:
        """Open the page. If ``wait_for`` gives up early for a screenshot, ``read`` raises."""
        return self._load(session, partial(self.loader.open, url))

    def finish_loading(self, session: Session) -> Session:
        """Apply the ``wait_for`` and ``scroll`` that ``navigate`` has left out."""
        self.loader.defers_waiting = False
        if self.file:
            return session
        until = self.loader.deadline(timings.SETTLE)
        return self._load(session, partial(self.loader.first_snapshot, match_until=until))

    def open_download(self, session: Session) -> Session:
        """Read what the last step downloaded in place of the page, unless it cannot be read."""
        if (held := self.loader.navigation.held_document) is None:
            return session
        operation = self._operation
        try:
            snapshot = snapshot_of_document(held.content, url=held.url, operation=operation)
        except UnsupportedContent as error:
            operation.warn(WarningCode.DOWNLOAD_DROPPED, error.message)
            return session
        dropped = operation.redactor.text(about_dropped(held.name))
        operation.warnings[:] = [each for each in operation.warnings if each.message != dropped]
        self._snapshot = self._scrubbed(snapshot)
        self.file = held.content
        return replace(session, url=held.url, is_page=False)

    def _load(self, session: Session, begin: Begin) -> Session:
        navigation, operation = self.loader.navigation, self._operation
        try:
            return self._arrive(session, partial(self._once_ready, begin))
        except (Cancelled, FencedOut):
            raise
        except BrowserOpsError as error:
            if navigation.is_on_error_page:
                # The status is the result, whatever else is wrong with the page that came with it.
                self._unreadable = error
                return self._at(session, navigation.shown_url)
            is_late = isinstance(error, BudgetExhausted) and operation.switch.remaining <= 0
            if is_late and operation.request.wait_for and not self.loader.defers_waiting:
                raise self._no_match(error.message) from None
            raise

    def read(self) -> Snapshot:
        """Return the scrubbed snapshot, and take one first if none is kept."""
        if self._unreadable:
            raise self._unreadable
        if self._snapshot is None:
            self._snapshot = self._scrubbed(self.unscrubbed_snapshot())
        return self._snapshot

    def forget_snapshot(self) -> None:
        """Make the next ``read`` take a new snapshot."""
        self._snapshot = None

    def arrive(self, session: Session, work: Coroutine[Any, Any, RawSnapshot]) -> Session:
        """Keep the snapshot that ``work`` gives, and return the session with its URL and status."""
        try:
            return self._arrive(session, lambda: _parse(self.call(work)))
        except HttpError:
            return self._at(session, self.loader.navigation.url)

    def _arrive(self, session: Session, take_snapshot: Callable[[], Snapshot]) -> Session:
        navigation = self.loader.navigation
        try:
            snapshot = take_snapshot()
        except DocumentServed as served:
            self.file = served.content
            snapshot = snapshot_of_document(
                self.file, url=navigation.url, operation=self._operation
            )
        finally:
            for message in self._refused.messages():
                self._operation.warn(WarningCode.RESOURCE_REFUSED, message)
        url, self._snapshot = snapshot.url, self._scrubbed(snapshot)
        return self._at(session, url)

    def _at(self, session: Session, url: str) -> Session:
        navigation = self.loader.navigation
        return replace(
            session,
            url=url,
            http_status=navigation.status,
            retry_after=navigation.retry_after,
            robots_tags=navigation.robots_tags,
            document=navigation.hops,
            is_page=navigation.is_page,
        )

    def unscrubbed_snapshot(self) -> Snapshot:
        """Return a new snapshot without waiting. It may hold secrets, and must not be stored."""
        return _parse(self.call(self.loader.snapshot(patience=0)))

    def learn_cookies(self) -> None:
        """Add a login's cookies to the redactor, since the site may have set or renewed some."""
        if not self.file:
            self._operation.learn_cookies(lambda: self.call(self.tab.context.cookies()))

    def call(self, work: Coroutine[Any, Any, T]) -> T:
        """Run browser work, and stop it with the page's error if the main frame fails."""
        return call(self.loader.navigation.guard(work), self._operation)

    def _once_ready(self, begin: Begin) -> Snapshot:
        raw, snapshot = self._past_challenge(self.call(begin()))
        if raw.readiness.reason is NotReady.NO_MATCH and not is_bot_challenge(snapshot):
            raw = self.call(self.loader.first_snapshot(match_until=self._last_time_to_match()))
            snapshot = _parse(raw)
        readiness = raw.readiness
        # A challenge and an error status are the engine's to report.
        if self.loader.navigation.is_on_error_page:
            return snapshot
        self._check_for_mislabelled_file(snapshot)
        if encoding := wrong_encoding(raw.frame.payload):
            message = f"The page looks like UTF-8 but was read as {encoding}, so letters are wrong."
            self._operation.warn(WarningCode.GUESSED, f'{message} Try render="never".')
        # An action's later snapshots must match its first, and they fetch nothing.
        if not self._operation.request.actions:
            self._add_embedded_pdfs(snapshot)
        if (readiness.settled and not raw.lacks_a_frame) or is_bot_challenge(snapshot):
            return snapshot
        if readiness.reason is NotReady.NO_MATCH:
            limit = f"max_seconds={self._operation.budget.max_seconds:g}"
            self._unreadable = self._no_match(f"Only time for the screenshot was left of {limit}.")
        else:
            self.judge_settling(raw)
        return snapshot

    def judge_settling(self, raw: RawSnapshot) -> None:
        """Warn if a snapshot was taken too early. How an earlier one was no longer matters."""
        warnings = self._operation.warnings
        warnings[:] = [each for each in warnings if each.code != WarningCode.NOT_SETTLED]
        if (raw.readiness.may_lack_content or raw.lacks_a_frame) and not self.loader.defers_waiting:
            reason = raw.readiness.reason if raw.readiness.may_lack_content else "a frame was late"
            message = f"The page was read before it had settled: {reason}."
            self._operation.warn(WarningCode.NOT_SETTLED, message)

    def _check_for_mislabelled_file(self, snapshot: Snapshot) -> None:
        """Raise ``DocumentServed`` if what the browser shows as a page is a file's source."""
        is_file = snapshot.root.findtext("body") == _HIDDEN_SOURCE
        if is_file and (request := self.loader.navigation.request):
            limit = self._operation.budget.max_download_bytes
            raise DocumentServed(self.call(shown_file(request, limit=limit)))

    def _add_embedded_pdfs(self, snapshot: Snapshot) -> None:
        limit = self._operation.budget.max_download_bytes

        def fetch(url: str) -> bytes:
            self.has_embedded_pdfs = True
            return self.call(fetch_pdf(self.tab, url, limit=limit))

        add_embedded_pdfs(
            snapshot,
            self._operation,
            fetch=fetch,
            is_file=lambda _: self.loader.navigation.has_framed_file,
        )

    def _past_challenge(self, raw: RawSnapshot) -> tuple[RawSnapshot, Snapshot]:
        """Give a bot challenge time to let the browser through. Nothing on it is touched."""
        loader, snapshot = self.loader, _parse(raw)
        until = loader.deadline(timings.CHALLENGE)
        last_hop = loader.navigation.hops + MAX_RELOADS
        while is_bot_challenge(snapshot) and snapshot.select("script, meta[http-equiv]"):
            if time.monotonic() >= until or loader.navigation.hops > last_hop:
                break
            time.sleep(timings.CHALLENGE_CHECK_EVERY)
            raw = self.call(loader.first_snapshot(match_until=until))
            snapshot = _parse(raw)
        return raw, snapshot

    def _last_time_to_match(self) -> float:
        operation = self._operation
        if "screenshot" not in operation.request.capture:
            return math.inf
        share = operation.budget.max_seconds * (1 - timings.BUDGET_SHARE)
        return (
            time.monotonic() + operation.switch.remaining - min(timings.SCREENSHOT_RESERVE, share)
        )

    def _no_match(self, cause: str) -> BudgetExhausted:
        selector = self._operation.request.wait_for
        message = f"{cause} It was waiting for the page to show wait_for={selector!r}."
        return BudgetExhausted(message, retryable=True)

    def _scrubbed(self, snapshot: Snapshot) -> Snapshot:
        self.learn_cookies()
        return scrub(snapshot, self._operation.redactor)


def _parse(raw: RawSnapshot) -> Snapshot:
    # Parsing runs in the operation's thread, to keep the browser's loop free.
    snapshot = Snapshot.from_browser(raw.frame)
    snapshot.truncated |= not raw.complete
    return snapshot
