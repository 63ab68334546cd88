"""Going through many rows or values, a few at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

from django.db.models import QuerySet

from django_browser_ops.db.pooling import borrowed_connections

T = TypeVar("T")


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Yield lists that are short enough to be the parameters of one query."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def rows_in_batches(rows: QuerySet[Any], *columns: str, size: int = 100) -> Iterator[Any]:
    """Yield these columns of each row, in the order of the primary key."""
    # Not iterator(): its open cursor would hold SQLite's lock while the caller works.
    rest = values = rows.order_by("pk").values_list("pk", *columns)
    while True:
        with borrowed_connections():
            batch = list(rest[:size])
        yield from (row[1:] for row in batch)
        if len(batch) < size:
            return
        rest = values.filter(pk__gt=batch[-1][0])
