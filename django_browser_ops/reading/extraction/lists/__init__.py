"""Sources that find an array's items with no selector, and read inside the items they found."""

from django_browser_ops.reading.extraction.lists.cards import CardSource
from django_browser_ops.reading.extraction.lists.scalar_lists import ScalarListSource
from django_browser_ops.reading.extraction.lists.tables import TableSource

__all__ = ["CardSource", "ScalarListSource", "TableSource"]
