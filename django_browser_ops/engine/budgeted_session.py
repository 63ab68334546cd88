"""The calls that handlers make on a session, each held to the policy and the budget."""

import contextlib
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django_browser_ops.backends import Backend, Session
from django_browser_ops.backends.large_pages import StillPage, is_large
from django_browser_ops.engine.downloads import download_files
from django_browser_ops.engine.records import LeaseWriter
from django_browser_ops.engine.text_captures import html_file, responses_file
from django_browser_ops.errors import (
    Blocked,
    BudgetExhausted,
    HttpError,
    InvalidInput,
    LoginRequired,
    StorageFailed,
)
from django_browser_ops.reading.actions.candidates import candidate_actions
from django_browser_ops.reading.actions.controls import Absent
from django_browser_ops.reading.extraction import Extraction
from django_browser_ops.reading.obstacles import is_bot_challenge, is_empty
from django_browser_ops.reading.sign_in import asks_for_password, is_signed_in
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.narrowing import narrow
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.action import Action
from django_browser_ops.values.files import (
    MAX_FILE_BYTES,
    MAX_RESPONSES,
    CapturedFile,
    media_type_of,
)
from django_browser_ops.values.result_warnings import WarningCode

T = TypeVar("T")

_LOOK_EVERY_SECONDS = 0.1
_SHARE_TO_WAIT = 0.7
"""Of the time that is left. The rest is for saying what was missing."""
_WORTH_RETRYING = (408, 425, 429, 500, 502, 503, 504)
_CHALLENGED = "The site answered with a bot challenge in place of the page."


class BudgetedSession:
    """A backend's open session. It counts ``max_steps``, and checks each page that it reaches."""

    def __init__(
        self, backend: Backend, session: Session, operation: LeasedOperation, lease: LeaseWriter
    ) -> None:
        self.current = session
        """The session as the backend last described it, with its URL and HTTP status."""
        self.has_cut_a_capture = False
        """Whether a captured file lacks a part, because of a limit."""
        self.backend = backend
        self.operation = operation
        self._lease = lease
        self._spent = 0
        self._checked: Snapshot | None = None
        self._narrowed: Snapshot | None = None

    def spend_step(self, purpose: str) -> None:
        """Raise if the time is up, or if the budget has no step left for ``purpose``."""
        self.operation.switch.check()
        self._spent += 1
        if self._spent > (limit := self.operation.budget.max_steps):
            message = f"No step is left for {purpose}: the budget has max_steps={limit}."
            raise BudgetExhausted(message)

    def navigate(self) -> None:
        self.spend_step("opening the page")
        self._arrive(self.backend.navigate(url=self.operation.request.url, **self._subject))
        if (self.current.http_status or 0) >= 400:
            # A backend need not be able to read an error page, and the status is error enough.
            with contextlib.suppress(Exception):
                if is_bot_challenge(self.read()):
                    self.operation.warn(WarningCode.BOT_CHALLENGE, _CHALLENGED)
        self.check_status()

    def finish_loading(self) -> None:
        """Apply ``wait_for`` and ``scroll``, if the request has put them off."""
        if self.operation.request.defers_waiting:
            self._arrive(self.backend.finish_loading(**self._subject))
            self.check_status()

    def wait_until(self, look: Callable[[Snapshot], T], seconds: float) -> T:
        """Return ``look(page)`` once it stops raising ``Absent``. Give up after ``seconds``."""
        switch = self.operation.switch
        until = time.monotonic() + min(seconds, switch.remaining * _SHARE_TO_WAIT)
        while True:
            try:
                return look(self.read())
            except Absent:
                if time.monotonic() >= until:
                    raise
            time.sleep(_LOOK_EVERY_SECONDS)
            switch.check()
            self._arrive(self.backend.refresh(**self._subject))

    def settle(self) -> bool:
        """Leave the last field that was set, and wait. Returns whether the page became still."""
        self._arrive(self.backend.settle(**self._subject))
        if failure := self.current.step_failure:
            raise InvalidInput(f"While the page was waited for, {failure}")
        return self.current.is_settled

    def block_writes(self) -> None:
        self.backend.block_writes(**self._subject)

    def storage_state(self) -> Mapping[str, Any]:
        return self.backend.storage_state(**self._subject)

    def download(self, *, max_bytes: int) -> bytes:
        """Return the start of the file at the request's URL."""
        self.spend_step("fetching the file")
        url = self.operation.request.url
        session, body = self.backend.download(url=url, max_bytes=max_bytes, **self._subject)
        self._arrive(session)
        self.check_status()
        return body

    def check_status(self) -> None:
        if (status := self.current.http_status or 0) >= 400:
            message = f"The site answered with HTTP status {status}."
            raise HttpError(message, retryable=status in _WORTH_RETRYING)

    def check_content(self) -> None:
        """Raise if the page is a bot challenge, and warn if it is empty.

        ``read`` returns the snapshot that was judged, until a target is located.
        """
        self._checked = self.read()
        self.check_challenge()
        if is_empty(self._checked):
            advice = "" if self.current.rendered else " No browser ran its scripts."
            self.operation.warn(WarningCode.EMPTY_PAGE, f"The page showed no content.{advice}")

    def check_challenge(self) -> None:
        if is_bot_challenge(self.read()):
            raise Blocked(f"{_CHALLENGED} Challenges are not evaded.")

    def check_still_signed_in(self) -> None:
        """Raise ``LoginRequired`` if a step has led to the form that signs in."""
        if (login := self.operation.login) is None or is_signed_in(self.read(), login.signed_in):
            return
        if login.is_at(self.current.url) or asks_for_password(self.read()):
            raise LoginRequired("The session ended during the steps: the site asks to sign in.")

    def read(self) -> Snapshot:
        return self._checked or self.backend.read(**self._subject)

    def large_page(self) -> StillPage | None:
        """Return the page for a reader process, if it is large and the backend need not read it."""
        if self.backend.reads_only_the_snapshot and is_large(snapshot := self.read()):
            return StillPage(snapshot, self.backend)
        return None

    def read_narrowed(self) -> Snapshot:
        """Return the parts of the page that the request's ``only`` and ``without`` ask for."""
        request = self.operation.request
        if not request.is_narrowed:
            return self.read()
        if self._narrowed is None:
            # Scrubbed first, because narrowing could leave half a secret that no longer matches.
            page = scrub(self.read(), self.operation.redactor)
            self._narrowed = narrow(page, only=request.only, without=request.without)
        return self._narrowed

    def observe(self) -> list[dict[str, Any]]:
        """Return the page's candidate actions, or none if the backend cannot observe."""
        if not self.backend.capabilities.observe:
            return []
        instruction = self.operation.request.instruction
        if self.operation.request.is_narrowed:
            # A backend's own method would look at the whole page, and might send it to a model.
            return candidate_actions(self.read_narrowed(), instruction)
        return self.backend.observe(instruction=instruction, **self._subject)

    def extract(self, schema: dict[str, Any]) -> Extraction:
        if self.operation.request.is_narrowed:
            parts = self.read_narrowed()
            return self.backend.extract_parts(parts=parts, schema=schema, **self._subject)
        instruction = self.operation.request.instruction
        return self.backend.extract(schema=schema, instruction=instruction, **self._subject)

    def locate(self, action: Action, *, to_act: bool) -> str:
        self._checked = self._narrowed = None
        return self.backend.locate(action=action, to_act=to_act, **self._subject)

    def act(self, action: Action) -> None:
        self._arrive(self.backend.act(action=action, **self._subject))

    def check_step(self, number: int) -> None:
        """Raise if the step that was just dispatched went wrong."""
        self.check_status()
        if failure := self.current.step_failure:
            raise InvalidInput(f"Step {number} was dispatched, but {failure}")

    def open_download(self) -> None:
        """Go on to the PDF or office file that the last step downloaded, if it did."""
        self._arrive(self.backend.open_download(**self._subject))

    def capture_downloads(self) -> None:
        """Keep each file that the URL and the steps have given as an artifact."""
        downloads = self.backend.capture_downloads(**self._subject)
        for file in download_files(downloads, self.operation):
            self._save(file)

    def capture(self, kind: str) -> CapturedFile | None:
        """Capture a file and keep it as an artifact. Returns ``None`` if the page has none."""
        if (file := self._file(kind)) is None:
            return None
        _check_size(kind, len(file.content))
        self._save(file)
        return file

    def _save(self, file: CapturedFile) -> None:
        try:
            self._lease.save_artifact(file)
        except StorageFailed as error:
            # An action goes on without its screenshot, since its steps are done all the same.
            self.operation.warn("FILE_NOT_STORED", error.message)
            raise

    def _file(self, kind: str) -> CapturedFile | None:
        if kind == "html":
            return self._html()
        if kind == "responses":
            return self._responses()
        if (content := self.backend.capture(kind=kind, **self._subject)) is None:
            return None
        content_type = media_type_of(content) or "application/octet-stream"
        return CapturedFile(kind=kind, content_type=content_type, content=content)

    def _html(self) -> CapturedFile | None:
        if (html := self.backend.capture_html(**self._subject)) is None:
            return None
        _check_size("html", len(html))
        return html_file(html, self.operation.redactor)

    def _responses(self) -> CapturedFile:
        responses = self.backend.capture_responses(**self._subject)
        file, left_out = responses_file(responses, self.operation.redactor)
        if left_out:
            self.has_cut_a_capture = True
            self.operation.warn(
                WarningCode.CAPTURE_INCOMPLETE,
                f"Not every response arrived whole and within the limits, {MAX_RESPONSES:,} "
                f"responses and {MAX_FILE_BYTES:,} bytes. The first missing one is {left_out[0]}",
            )
        return file

    @property
    def _subject(self) -> dict[str, Any]:
        """The arguments that every call on the backend takes."""
        return {"session": self.current, "operation": self.operation}

    def _arrive(self, session: Session) -> None:
        self.operation.context.source_policy.check_page(session.url)
        self.current, self._checked, self._narrowed = session, None, None


def _check_size(kind: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise BudgetExhausted(f"The {kind} is larger than {MAX_FILE_BYTES:,} bytes.")
