"""Chooses the reader of a file by its content."""

from django_browser_ops.reading.documents.document import Document, Limits
from django_browser_ops.values.files import is_office_container, without_leading_blanks


def read_document(content: bytes, limits: Limits) -> Document:
    """Return a file's content, or raise ``UnsupportedContent``."""
    # Only a reader process loads a parser, and only the one that it needs.
    if is_office_container(content):
        from django_browser_ops.reading.documents.office import formats as office

        return office.read(without_leading_blanks(content), limits)
    from django_browser_ops.reading.documents import pdf

    return pdf.read(content, limits)
