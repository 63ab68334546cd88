"""The pages that one search covers: those of a crawl, or the page of an operation."""

from typing import Any

from django.db.models import QuerySet

from django_browser_ops.models import Crawl, Operation, StoredResult

Source = Crawl | Operation


def pages_of(source: Source) -> list[QuerySet[Any]]:
    """Return the tables with a row for each page. Each row has the field ``operation``."""
    if isinstance(source, Operation):
        return [StoredResult.objects.filter(operation=source)]
    return source.standing_pages()
