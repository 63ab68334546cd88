"""Reads a page's description, image, author, date and other metadata."""

from django_browser_ops.reading.metadata.fields import page_metadata

__all__ = ["page_metadata"]
