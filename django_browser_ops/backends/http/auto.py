"""The backend of ``render="auto"``."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import cssselect

from django_browser_ops.backends.base import Backend, Closure, Session, UnsettledOperation
from django_browser_ops.backends.content_types import Format
from django_browser_ops.backends.http.backend import HttpBackend
from django_browser_ops.backends.http.samples import Sampler, Way, read_alike
from django_browser_ops.backends.http.session import HttpSession
from django_browser_ops.backends.http.streams import TlsFailed
from django_browser_ops.backends.large_pages import apply_to, is_large
from django_browser_ops.errors import ElementNotFound, ProviderError, SchemaMismatch
from django_browser_ops.reading.extraction import Extraction, Source, extract
from django_browser_ops.reading.needs_browser import has_scripts, needs_browser
from django_browser_ops.reading.sign_in import is_signed_in
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.narrowing import narrow
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.runtime.reader_processes import reader_pool
from django_browser_ops.schemas.validation import check_data
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.files import Download
from django_browser_ops.values.request import Request
from django_browser_ops.values.validators import Validator, all_or_none


class AutoBackend(Backend):
    """Fetches a page, and hands the response to a browser if the page needs one.

    An instance serves one operation.

    Args:
        browser: Returns a backend that can ``show`` a fetched page. It is called only if needed.
        sampler: Within a crawl, says whether pages like this one have needed a browser.
    """

    capabilities = HttpBackend.capabilities

    def __init__(self, browser: Callable[[], Backend], sampler: Sampler | None = None) -> None:
        self._browser = browser
        self._sampler = sampler
        self._fetcher = HttpBackend()
        self._backend: Backend = self._fetcher
        self._extraction: Extraction | None = None
        self._fetched: Sequence[Validator] | None = None
        """The validators of the answer that a browser was given, if one was."""

    @property
    def name(self) -> str:
        # Both halves are behind the gate, so either can say what became of the session.
        return self._fetcher.name

    @property
    def reads_only_the_snapshot(self) -> bool:
        return self._backend.reads_only_the_snapshot

    def start(self, *, context: Context, operation: LeasedOperation) -> Session:
        self._backend, self._extraction, self._fetched = self._fetcher, None, None
        self._session = self._fetcher.start(context=context, operation=operation)
        return self._session

    def navigate(self, *, session: Session, url: str, operation: LeasedOperation) -> Session:
        fetch = self._fetcher.opened(self._session)
        try:
            self._session = self._fetcher.navigate(url=url, **self._subject(operation))
        except TlsFailed:
            # The site has not been asked yet, and a browser can complete a chain of certificates.
            self._hand_over(fetch, operation)
            self._session = self._backend.navigate(url=url, **self._subject(operation))
        else:
            way = self._way(fetch, operation)
            if way == "browser":
                self._hand_over(fetch, operation)
                self._show(fetch, operation)
            elif way == "both":
                self._sample(fetch, operation)
        return replace(self._session, id=session.id)

    def finish_loading(self, *, session: Session, operation: LeasedOperation) -> Session:
        self._session = self._backend.finish_loading(**self._subject(operation))
        return replace(self._session, id=session.id)

    def validators(self, *, session: Session) -> Sequence[Validator]:
        own = self._backend.validators(session=self._session)
        if self._fetched is None:
            return own
        # The browser has not seen the redirects that led to its first document.
        return list(dict.fromkeys([*self._fetched, *own])) if own and self._fetched else []

    def read(self, *, session: Session, operation: LeasedOperation) -> Snapshot:
        return self._backend.read(**self._subject(operation))

    def extract(
        self,
        *,
        session: Session,
        schema: dict[str, Any],
        instruction: str | None,
        operation: LeasedOperation,
    ) -> Extraction:
        return self._extraction or self._backend.extract(
            schema=schema, instruction=instruction, **self._subject(operation)
        )

    def capture(self, *, session: Session, kind: str, operation: LeasedOperation) -> bytes | None:
        return self._backend.capture(kind=kind, **self._subject(operation))

    def capture_html(self, *, session: Session, operation: LeasedOperation) -> str | None:
        return self._backend.capture_html(**self._subject(operation))

    def capture_downloads(self, *, session: Session, operation: LeasedOperation) -> list[Download]:
        return self._backend.capture_downloads(**self._subject(operation))

    def storage_state(self, *, session: Session, operation: LeasedOperation) -> Mapping[str, Any]:
        return self._backend.storage_state(**self._subject(operation))

    def refused(self, *, session: Session) -> list[str]:
        return self._backend.refused(session=self._session)

    def end_session(self, *, session: Session, operation: LeasedOperation) -> bool:
        return self._backend.end_session(**self._subject(operation))

    def reconcile(self, *, operation: UnsettledOperation) -> Closure:
        return self._fetcher.reconcile(operation=operation)

    def _subject(self, operation: LeasedOperation) -> dict[str, Any]:
        """Return the arguments for a call on whichever backend has the page."""
        return {"session": self._session, "operation": operation}

    def _way(self, fetch: HttpSession, operation: LeasedOperation) -> Way:
        if not self._is_enough(fetch, operation):
            return "browser"
        document = fetch.document
        is_a_page = document.format is Format.PAGE and document.response.status < 400
        return self._sampler.choose(document.snapshot) if self._sampler and is_a_page else "plain"

    def _sample(self, fetch: HttpSession, operation: LeasedOperation) -> None:
        """Read the page in a browser too, and tell the sampler whether that made a difference."""
        assert self._sampler
        plain = scrub(fetch.document.snapshot, operation.redactor)
        try:
            self._hand_over(fetch, operation)
        except ProviderError:
            return  # This worker has no browser, and the HTML seems to be enough.
        self._show(fetch, operation)
        drawn = self._backend.read(**self._subject(operation))
        if not is_large(drawn):  # Reading it twice here would hold up the process.
            self._sampler.record(alike=read_alike(plain, drawn, operation))

    def _show(self, fetch: HttpSession, operation: LeasedOperation) -> None:
        self._fetched = all_or_none(fetch.client.validators)
        self._session = self._backend.show(page=fetch.for_browser(), **self._subject(operation))

    def _is_enough(self, fetch: HttpSession, operation: LeasedOperation) -> bool:
        """Return whether the HTML alone holds all that a browser would show of what is asked."""
        request, document = operation.request, fetch.document
        if document.format is not Format.PAGE:
            return True
        if apply_to(document.snapshot, needs_browser, operation.switch):
            return False
        if document.response.status >= 400:
            return True
        # A script may draw the marker, from what local storage holds.
        if (login := operation.login) and not is_signed_in(document.snapshot, login.signed_in):
            return not has_scripts(document.snapshot)
        if request.wait_for or request.only:
            has_parts = partial(_has_named_parts, request=request)
            if not apply_to(document.snapshot, has_parts, operation.switch):
                return False
        return request.schema is None or self._has_data(fetch.snapshot, operation)

    def _has_data(self, page: Snapshot, operation: LeasedOperation) -> bool:
        request, context = operation.request, operation.context
        if is_large(page) and not context.sources:
            # Only the answer comes back. Taking in the data would hold up this process.
            trial = partial(_has_whole_data, page, request, context.locale)
            return reader_pool.call(trial, operation.switch)
        self._extraction = _whole_data(page, request, context.locale, context.sources)
        return self._extraction is not None

    def _hand_over(self, fetch: HttpSession, operation: LeasedOperation) -> None:
        """Start a browser's session with what is left of the budget, and end the fetch."""
        spent = fetch.client.connector.bytes_relayed
        left = Budget(max_download_bytes=max(1, operation.budget.max_download_bytes - spent))
        browser = self._browser()
        session = browser.start(
            context=operation.context,
            operation=replace(operation, budget=operation.budget.tightened_by(left)),
        )
        self._fetcher.end_session(**self._subject(operation))
        self._backend, self._session, self._extraction = browser, session, None


def _has_named_parts(page: Snapshot, request: Request) -> bool:
    try:
        if request.wait_for and not any(map(page.is_visible, page.select(request.wait_for))):
            return False
        parts = (part for selector in request.only for part in page.select(selector))
        return not request.only or any(map(page.text, parts)) or not has_scripts(page)
    except cssselect.SelectorError:
        return False


def _whole_data(
    page: Snapshot,
    request: Request,
    locale: str | None,
    sources: Sequence[Callable[[Snapshot], Source]] = (),
) -> Extraction | None:
    """Return the request's data, or ``None`` if a browser might find more of it."""
    assert request.schema is not None
    try:
        parts = page
        if request.is_narrowed:
            parts = narrow(page, only=request.only, without=request.without)
        found = extract(parts, request.schema, locale=locale, sources=sources)
        check_data(found.data, request.schema)
    except (cssselect.SelectorError, ElementNotFound, SchemaMismatch):
        return None
    return None if (found.unmatched or not found.evidence) and has_scripts(page) else found


def _has_whole_data(page: Snapshot, request: Request, locale: str | None) -> bool:
    return _whole_data(page, request, locale) is not None
