"""A session without a browser: one fetched document, and the files that belong to it."""

import contextlib
from functools import cached_property

from django_browser_ops.backends.base import FetchedPage
from django_browser_ops.backends.content_types import SNIFF_BYTES, is_pdf
from django_browser_ops.backends.embedded_pdfs import ACCEPT_PDF, add_embedded_pdfs
from django_browser_ops.backends.http.client import Client
from django_browser_ops.backends.http.documents import Document, open_document
from django_browser_ops.errors import (
    BudgetExhausted,
    NavigationFailed,
    NotAuthorized,
    UnsupportedContent,
)
from django_browser_ops.reading.embedded_pdfs import MAX_PDFS
from django_browser_ops.reading.metadata import page_metadata
from django_browser_ops.reading.needs_browser import is_only_frames
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.files import MAX_FILE_BYTES, media_type_of
from django_browser_ops.values.result_warnings import WarningCode

IMAGE_SECONDS = 10
PDF_SECONDS = 30
_ONLY_FRAMES = "The page's content is in frames, which only a browser loads."


class HttpSession:
    """Opens a page by HTTP alone. Its methods run in the operation's thread."""

    document: Document

    def __init__(self, operation: LeasedOperation) -> None:
        self.client = Client(operation)
        self._operation = operation
        self._framed: dict[str, bytes | None] = {}

    def open(self, url: str) -> None:
        try:
            self.document = open_document(self.client, url, self._operation)
        finally:
            self._learn_cookies()
        vars(self).pop("snapshot", None)

    @cached_property
    def snapshot(self) -> Snapshot:
        """The page, scrubbed, and with the text of the PDFs that it embeds."""
        snapshot, operation = self.document.snapshot, self._operation
        if self.document.response.status < 400:
            add_embedded_pdfs(snapshot, operation, fetch=self._pdf, is_file=self._frames_a_pdf)
            self._learn_cookies()
            if is_only_frames(snapshot):
                operation.warn(WarningCode.EMPTY_PAGE, _ONLY_FRAMES)
        return scrub(snapshot, operation.redactor)

    def for_browser(self) -> FetchedPage:
        response = self.document.response
        return FetchedPage(
            url=response.url,
            status=response.status,
            headers=response.headers,
            body=self.document.body,
            cookies=self.client.cookies.export(with_expired=True),
        )

    def image(self) -> bytes | None:
        """Return the page's preview image, or ``None`` if it has none that can be had."""
        if not (url := page_metadata(self.snapshot).get("image")):
            return None
        # A picture that hangs must leave time to store what was read.
        seconds = min(IMAGE_SECONDS, self._operation.switch.remaining / 2)
        with (
            contextlib.suppress(
                BudgetExhausted, NavigationFailed, NotAuthorized, UnsupportedContent
            ),
            self.client.get(url, accept="image/*", seconds=seconds) as response,
        ):
            body = response.body()
            if response.status == 200 and media_type_of(body.first(16)).startswith("image/"):
                return body.whole(MAX_FILE_BYTES)
        return None

    def _frames_a_pdf(self, url: str) -> bool:
        """Return whether a frame holds a PDF. Only its answer can tell, so that is kept."""
        if len(self._framed) <= MAX_PDFS:
            self._framed[url] = None
            with contextlib.suppress(UnsupportedContent):
                self._framed[url] = self._pdf(url)
        return bool(self._framed.get(url))

    def _pdf(self, url: str) -> bytes:
        if pdf := self._framed.get(url):
            return pdf
        try:
            with self.client.get(url, accept=ACCEPT_PDF, seconds=PDF_SECONDS) as response:
                if response.status != 200:
                    status = response.status
                    raise UnsupportedContent(f"The site answered with HTTP status {status}.")
                body = response.body()
                if not is_pdf(body.first(SNIFF_BYTES)):
                    raise UnsupportedContent("It is not a PDF.")
                return body.whole(self._operation.budget.max_download_bytes)
        except (NavigationFailed, NotAuthorized) as error:
            raise UnsupportedContent(error.message) from None

    def _learn_cookies(self) -> None:
        self._operation.learn_cookies(self.client.cookies.export)
