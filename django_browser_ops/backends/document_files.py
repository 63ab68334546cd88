"""Reads a PDF or an office file in a reader process, since it may hang or crash a parser."""

from functools import partial

from django_browser_ops.errors import UnsupportedContent
from django_browser_ops.reading.documents.document import Limits
from django_browser_ops.reading.documents.formats import read_document
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.runtime.reader_processes import ReaderDied, reader_pool
from django_browser_ops.values.result_warnings import WarningCode


def snapshot_of_document(content: bytes, *, url: str, operation: LeasedOperation) -> Snapshot:
    """Return a file's snapshot, and warn of what it leaves out. Raises ``UnsupportedContent``."""
    try:
        snapshot, warnings = reader_pool.call(partial(_read, content, url), operation.switch)
    except ReaderDied:
        raise UnsupportedContent("The file crashed its reader. It may be damaged.") from None
    for message in warnings:
        operation.warn(WarningCode.PART_NOT_READ, message)
    return snapshot


def _read(content: bytes, url: str) -> tuple[Snapshot, tuple[str, ...]]:
    document = read_document(content, Limits())
    snapshot = Snapshot.from_document(document.html, url=url, title=document.title)
    snapshot.truncated |= document.truncated
    return snapshot, document.warnings
