"""Adds to a snapshot the text of the PDFs that its page exists only to show."""

from collections.abc import Callable

from django_browser_ops.backends.document_files import snapshot_of_document
from django_browser_ops.errors import UnsupportedContent
from django_browser_ops.reading.embedded_pdfs import MAX_PDFS, embedded_pdfs, show_pdf
from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode

ACCEPT_PDF = "application/pdf,*/*"


def add_embedded_pdfs(
    snapshot: Snapshot,
    operation: LeasedOperation,
    *,
    fetch: Callable[[str], bytes],
    is_file: Callable[[str], bool],
) -> None:
    """Read each PDF into its element, or warn that it was not read.

    Args:
        snapshot: The page, which is changed.
        operation: The running operation.
        fetch: Returns a URL's PDF, or raises ``UnsupportedContent``.
        is_file: Returns whether a frame's URL may give a file. Most give a page.
    """
    embeds = [
        (url, element)
        for url, element in embedded_pdfs(snapshot).items()
        if element.tag not in tree.FRAMES or is_file(url)
    ]
    snapshot.truncated |= len(embeds) > MAX_PDFS
    for url, element in embeds[:MAX_PDFS]:
        try:
            pdf = snapshot_of_document(fetch(url), url=url, operation=operation)
            show_pdf(snapshot, element, pdf)
        except UnsupportedContent as error:
            message = f"A file that the page embeds was not read. {error.message}"
            operation.warn(WarningCode.DOWNLOAD_DROPPED, message)
