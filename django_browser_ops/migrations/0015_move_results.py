"""Copies each result from its operation's row to the table of results, compressed."""

import zlib
from collections.abc import Iterator
from typing import Any

from django.db import migrations, transaction

BATCH = 100


def move_results(apps: Any, schema_editor: Any) -> None:
    operations, results = _tables(apps, schema_editor)
    for batch in _batches(operations.exclude(result_json=""), "result_json"):
        rows = [results.model(pk=pk, compressed=zlib.compress(text.encode())) for pk, text in batch]
        results.bulk_create(rows, ignore_conflicts=True)


def move_results_back(apps: Any, schema_editor: Any) -> None:
    operations, results = _tables(apps, schema_editor)
    for batch in _batches(results, "compressed"):
        with transaction.atomic(using=operations.db):
            for pk, compressed in batch:
                operations.filter(pk=pk).update(result_json=zlib.decompress(compressed).decode())
            results.filter(pk__in=[pk for pk, _ in batch]).delete()


def _tables(apps: Any, schema_editor: Any) -> list[Any]:
    models = (apps.get_model("django_browser_ops", name) for name in ("Operation", "StoredResult"))
    return [model.objects.using(schema_editor.connection.alias) for model in models]


def _batches(rows: Any, column: str) -> Iterator[list[Any]]:
    rest = rows = rows.order_by("pk").values_list("pk", column)
    while batch := list(rest[:BATCH]):
        yield batch
        rest = rows.filter(pk__gt=batch[-1][0])


class Migration(migrations.Migration):
    atomic = False  # Each batch commits, and running it again does no harm.

    dependencies = [("django_browser_ops", "0014_stored_result")]

    operations = [migrations.RunPython(move_results, move_results_back)]
