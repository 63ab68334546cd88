"""The pages that one search covers: those of a crawl, or the page of an operation."""

from typing import Any

from django.db.models import QuerySet

from django_browser_ops.models import Crawl, Operation, StoredResult
from django_browser_ops.models.crawl_states import READ, Role

Source = Crawl | Operation


def pages_of(source: Source) -> QuerySet[Any]:
    """Return a row for each page, in the order found. Each has the field ``operation``."""
    if isinstance(source, Operation):
        return StoredResult.objects.filter(operation=source)
    read = source.pages.filter(role=Role.PAGE, state__in=READ)
    return read.exclude(operation=None).order_by("pk")
