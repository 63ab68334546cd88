"""What a link preview needs, from wherever a page states it."""

from django_browser_ops.reading.metadata.fields import page_metadata

__all__ = ["page_metadata"]
