"""Reads a PDF."""

from html import escape

import pypdfium2

from django_browser_ops.errors import UnsupportedContent
from django_browser_ops.reading.documents.document import Document, Limits
from django_browser_ops.reading.snapshot.hyphenation import join_hyphenated


def read(content: bytes, limits: Limits) -> Document:
    try:
        pdf = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError:
        raise UnsupportedContent("The PDF is damaged, or needs a password.") from None
    with pdf:
        pages: list[str] = []
        size = 0
        while len(pages) < min(len(pdf), limits.pages) and size < limits.characters:
            pages.append(pdf[len(pages)].get_textpage().get_text_bounded().strip())
            size += len(pages[-1])
        text = join_hyphenated("\n\n".join(filter(None, pages)).replace("\r\n", "\n"))
        if not text:
            raise UnsupportedContent("The PDF has no text. It may be a scan.")
        return Document(
            html="".join(f"<p>{escape(each)}</p>" for each in text.split("\n\n")),
            title=pdf.get_metadata_value("Title"),
            truncated=len(pages) < len(pdf),
        )
