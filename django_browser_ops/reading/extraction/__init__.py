"""Fill a schema from a page, with evidence for each value."""

from django_browser_ops.reading.extraction.source import Field, Reading, Source
from django_browser_ops.reading.extraction.walk import Extraction, extract

__all__ = ["Extraction", "Field", "Reading", "Source", "extract"]
