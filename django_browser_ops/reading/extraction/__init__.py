"""Fill a schema from a page, with evidence for each value."""

from django_browser_ops.reading.extraction.extracting import Extraction, extract
from django_browser_ops.reading.extraction.source import Field, Reading, Source

__all__ = ["Extraction", "Field", "Reading", "Source", "extract"]
