"""What the engine asks of the handler of a kind of operation."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar

from django_browser_ops.backends import Session
from django_browser_ops.backends.large_pages import StillPage, for_a_reader
from django_browser_ops.engine.budgeted_session import BudgetedSession
from django_browser_ops.engine.read_steps import check_destination
from django_browser_ops.engine.records import Records
from django_browser_ops.engine.sign_in_walls import WallCheck
from django_browser_ops.engine.unapproved_steps import take_steps
from django_browser_ops.errors import BrowserOpsError, ElementNotFound, HttpError
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.runtime.reader_processes import reader_pool
from django_browser_ops.values.result_warnings import ResultWarning


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """What an operation found, scrubbed and within its budget. A failed one has an ``error``."""

    data: Any = None
    evidence: dict[str, Any] = field(default_factory=dict)
    dropped: list[dict[str, str]] = field(default_factory=list)
    anchors: dict[int, str] = field(default_factory=dict)
    truncated: bool = False
    error: BrowserOpsError | None = None


class Handler(ABC):
    """The work of one operation, from its open page to its findings."""

    needs: ClassVar[tuple[str, ...]] = ()
    """The ``Capabilities`` without which a backend cannot do this kind of work."""

    def __init__(self, operation: LeasedOperation, records: Records) -> None:
        self.operation = operation
        self.records = records

    def check(self) -> None:  # noqa: B027
        """Raise if the operation must not start a session."""

    def open(self, session: BudgetedSession) -> None:
        """Ask the site for the request's URL."""
        session.navigate()

    @abstractmethod
    def run(self, session: BudgetedSession) -> Findings:
        """Do the work on the page, which is open and ready."""

    def after_failure(self, session: BudgetedSession, error: BrowserOpsError) -> Findings:
        """Return what is known although ``run`` raised ``error``."""
        return Findings(error=error)

    def capture_after_failure(self, session: BudgetedSession) -> None:  # noqa: B027
        """Capture what the caller should see of a page on which the operation has failed."""


class ReadingHandler(Handler):
    """A handler that reads the page, and then captures the files that the request asks for."""

    purpose: ClassVar[str]
    """What the step of reading is called when the budget has none left for it."""

    def __init__(self, operation: LeasedOperation, records: Records) -> None:
        super().__init__(operation, records)
        self._untried = set(operation.request.capture)
        self._wall = WallCheck(operation)

    @property
    def _captures(self) -> list[str]:
        """The kinds to capture. The responses name tokens that the others must not show."""
        return sorted(self.operation.request.capture, key=lambda kind: kind != "responses")

    @property
    def calls_the_host(self) -> bool:
        """Whether ``read`` uses the host's code or the records, which no reader process has."""
        return False

    @abstractmethod
    def read(self, session: BudgetedSession) -> Findings:
        """Return the data that this kind reads from the page."""

    def open(self, session: BudgetedSession) -> None:
        try:
            session.navigate()
        except HttpError:
            if session.current.http_status in (401, 403):
                with suppress(HttpError):  # Not every error page can be read.
                    self._wall.check(session)
            raise

    def run(self, session: BudgetedSession) -> Findings:
        if self.operation.request.steps:
            self._take_steps(session)
        session.finish_loading()
        session.check_content()
        self._wall.check(session)
        session.spend_step(self.purpose)
        page = None if self.calls_the_host else session.large_page()
        findings = self._read_large(page, session.current) if page else self.read(session)
        for kind in self._captures:
            self._capture(session, kind)
        self.operation.switch.check()
        return replace(findings, truncated=findings.truncated or session.has_cut_a_capture)

    def capture_after_failure(self, session: BudgetedSession) -> None:
        for kind in ("responses", "screenshot", "html"):
            if kind in self._untried:
                self._capture(session, kind)

    def _take_steps(self, session: BudgetedSession) -> None:
        session.check_challenge()
        session.block_writes()
        if self.operation.has_a_session:
            self.operation.page_checks.insert(0, check_destination)
        try:
            take_steps(
                session,
                self.operation.request.steps,
                before_dispatch=partial(self._wall.note_step, session),
                after_dispatch=session.check_still_signed_in,
            )
        except ElementNotFound:
            self._wall.check(session)
            raise
        session.open_download()

    def _read_large(self, page: StillPage, session: Session) -> Findings:
        work = partial(_read_in_process, type(self), page, session, for_a_reader(self.operation))
        findings, warnings = reader_pool.call(work, self.operation.switch)
        for warning in warnings:
            self.operation.warn(warning.code, warning.message)
        return findings

    def _capture(self, session: BudgetedSession, kind: str) -> None:
        self._untried.discard(kind)
        session.spend_step(f"capturing the {kind}")
        if kind == "download":
            session.capture_downloads()
        else:
            session.capture(kind)


def _read_in_process(
    kind: type[ReadingHandler],
    page: StillPage,
    session: Session,
    make_operation: Callable[[], LeasedOperation],
) -> tuple[Findings, list[ResultWarning]]:
    """Run a handler's ``read`` in a reader process, and return its findings and warnings."""
    operation = make_operation()
    no_records: Any = None  # Reading stores nothing.
    findings = kind(operation, no_records).read(
        BudgetedSession(page, session, operation, no_records)
    )
    return findings, operation.warnings
