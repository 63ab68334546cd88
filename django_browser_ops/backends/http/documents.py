"""Fetches the document that a URL ends on, and parses it as a browser would."""

import contextlib
from collections import Counter
from dataclasses import dataclass, field

from django_browser_ops.backends import redirects
from django_browser_ops.backends.content_types import SNIFF_BYTES, Format, unreadable_download
from django_browser_ops.backends.document_files import snapshot_of_document
from django_browser_ops.backends.http.client import ACCEPT_PAGE, Client, Response
from django_browser_ops.backends.large_pages import snapshot_of_html
from django_browser_ops.backends.text_files import decode_text
from django_browser_ops.errors import BrowserOpsError, NavigationFailed, UnsupportedContent
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.from_html import decode_html
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.files import is_office_container, safe_name

MAX_ERROR_PAGE_BYTES = 2_000_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """A response with its whole body, and its snapshot, which is not yet scrubbed."""

    response: Response
    format: Format
    body: bytes = field(repr=False)
    snapshot: Snapshot

    @property
    def html(self) -> str | None:
        return _html(self.response, self.body) if self.format is Format.PAGE else None

    @property
    def refresh(self) -> redirects.Refresh | None:
        """Where the page at once sends its visitor, as an absolute URL."""
        tags = self.snapshot.root.iter("meta") if self.format is Format.PAGE else ()
        contents = [self.response.header("refresh")]
        contents += [
            e.get("content", "") for e in tags if e.get("http-equiv", "").lower() == "refresh"
        ]
        for found in filter(None, map(redirects.parse_refresh, contents)):
            url = self.snapshot.absolute(found.url) or ""
            is_elsewhere = url.partition("#")[0] != self.response.url.partition("#")[0]
            is_soon = found.seconds <= redirects.LONGEST_REFRESH
            if is_soon and is_elsewhere and url.startswith(("http://", "https://")):
                return found._replace(url=url)
        return None


def open_document(client: Client, url: str, operation: LeasedOperation) -> Document:
    """Return the document at a URL, after its redirects and refreshes."""
    document = _fetch(client, url, operation)
    visits: Counter[str] = Counter()
    while refresh := document.refresh:
        status, page = document.response.status, document.response.url.partition("?")[0]
        visits[page] += 1
        if visits.total() > redirects.MAX_HOPS:
            message = f"The page redirected over {redirects.MAX_HOPS} times."
            raise NavigationFailed(message, retryable=False)
        has_moved = redirects.is_move(status, seconds=refresh.seconds, to=refresh.url)
        if visits[page] > redirects.MAX_RELOADS or (status >= 400 and not has_moved):
            break
        try:
            following = _fetch(client, refresh.url, operation)
        except UnsupportedContent as error:
            # A browser saves the file, and stays on the page that offered it.
            operation.warn("DOWNLOAD_DROPPED", f"The page leads on to a file. {error.message}")
            break
        if has_moved and following.response.status != 200:
            break
        document = following
    return document


def _fetch(client: Client, url: str, operation: LeasedOperation) -> Document:
    with client.get(url, accept=ACCEPT_PAGE, is_page=True) as response:
        if response.status >= 400:
            found, body = Format.PAGE, _error_page(response)
        elif _is_kept(response, operation):
            found, body = Format.OTHER, response.body().whole(operation.max_downloaded_bytes)
        else:
            found, body = _download(response, operation.budget.max_download_bytes)
    url = response.url
    if found is Format.DOCUMENT:
        snapshot = snapshot_of_document(body, url=url, operation=operation)
    elif found is Format.OTHER:
        snapshot = Snapshot.from_text(safe_name(response.content_type.file_name), url=url)
    elif found is Format.TEXT:
        text = decode_text(body, response.content_type, operation)
        snapshot = Snapshot.from_text(text, url=url)
    else:
        snapshot = snapshot_of_html(_html(response, body), url=url, switch=operation.switch)
    return Document(response=response, format=found, body=body, snapshot=snapshot)


def _is_kept(response: Response, operation: LeasedOperation) -> bool:
    """Return whether the body is kept as a download, and so not read."""
    is_file = response.status in (200, 201, 203) and response.content_type.is_file
    return is_file and "download" in operation.request.capture


def _download(response: Response, limit: int) -> tuple[Format, bytes]:
    if response.status in (204, 205, 304):
        raise UnsupportedContent(f"The URL gives no page to read (status {response.status}).")
    label, body = response.content_type, response.body()
    # What claims to be something else may be an endless stream, so only its first chunk is awaited.
    start = body.first(1 if label.format is Format.OTHER else SNIFF_BYTES)
    found = label.sniff(body.first(SNIFF_BYTES) if is_office_container(start) else start)
    if found is Format.OTHER:
        raise unreadable_download(label)
    return found, body.whole(limit)


def _error_page(response: Response) -> bytes:
    """Return an error page, which may be a bot challenge. Its status is the result all the same."""
    if response.content_type.format is Format.PAGE:
        with contextlib.suppress(BrowserOpsError):
            return response.body().whole(MAX_ERROR_PAGE_BYTES)
    return b""


def _html(response: Response, body: bytes) -> str:
    return decode_html(body, response.content_type.charset or None)
