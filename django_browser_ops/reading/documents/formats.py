"""Chooses the reader of a file by its content."""

from django_browser_ops.reading.documents.document import Document, Limits


def read_document(content: bytes, limits: Limits) -> Document:
    """Return a file's content, or raise ``UnsupportedContent``."""
    # Only a reader process loads a parser.
    from django_browser_ops.reading.documents import pdf

    return pdf.read(content, limits)
