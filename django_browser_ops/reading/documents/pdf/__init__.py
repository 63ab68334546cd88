"""Reads a PDF: liteparse finds the layout of its pages, and PDFium its outline and title."""

from django_browser_ops.reading.documents.pdf.reader import read

__all__ = ["read"]
