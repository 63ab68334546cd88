"""The table of results, and loading them together with their operations."""

import json
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, Self

from django.db import models
from django.db.models.query import ModelIterable

from django_browser_ops.models.base import PrimaryManager, PrimaryModel
from django_browser_ops.values.result import Result

BATCH = 100
_COMPRESSION_LEVEL = 4  # Higher levels take much longer to save a few percent.


class StoredResult(PrimaryModel):
    """An operation's result. It is inserted in the transaction that sets ``Operation.outcome``.

    It has a row of its own because the operation's row is written several times more.

    Attributes:
        operation: The operation that it ended.
        compressed: The JSON of ``Result.to_dict``, in UTF-8 and compressed with zlib.
    """

    operation = models.OneToOneField(
        "Operation", models.CASCADE, primary_key=True, related_name="stored_result"
    )
    compressed = models.BinaryField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"result of {self.pk}"

    @classmethod
    def of(cls, result: Result) -> Self:
        """Return the unsaved row that holds a result."""
        # Leaves out the digest, which is slow to compute and never read back.
        values = replace(result, data=None).to_dict() | {"data": result.data}
        text = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
        compressed = zlib.compress(text.encode(), _COMPRESSION_LEVEL)
        return cls(operation_id=result.operation_id, compressed=compressed)

    @property
    def result(self) -> Result:
        return decompress(self.compressed)


def decompress(compressed: bytes | memoryview) -> Result:
    return Result.from_dict(json.loads(zlib.decompress(compressed)))


def load_results(operations: Sequence[Any]) -> None:
    """Load the results of the operations that have one, in one query."""
    if finished := {each.pk: each for each in operations if each.outcome}:
        rows = StoredResult.objects.using(operations[0]._state.db).filter(pk__in=finished)
        for pk, compressed in rows.values_list("pk", "compressed"):
            # psycopg2 gives a memoryview, with which an operation could not be pickled.
            finished[pk].stored_result = StoredResult(pk=pk, compressed=bytes(compressed))


class _OperationsWithResults(ModelIterable):  # type: ignore[type-arg]
    """Yields a query's operations, after loading the results of each batch."""

    def __iter__(self) -> Iterator[Any]:
        operations = super().__iter__()
        while batch := list(islice(operations, min(self.chunk_size, BATCH))):
            if not batch[0].get_deferred_fields():
                load_results(batch)
            yield from batch


class ResultLoadingManager(PrimaryManager):
    """Loads operations with their results, unless ``only`` or ``defer`` leaves out a field.

    So ``Operation.result`` makes no query in a loop, nor in async code, where it would raise.
    ``select_related`` would break ``select_for_update``, and ``prefetch_related`` ``iterator``.
    """

    def get_queryset(self) -> models.QuerySet[Any]:
        operations = super().get_queryset()
        operations._iterable_class = _OperationsWithResults
        return operations
