"""The stored samples, which ``record.py`` wrote on their releases, and how one is upgraded."""

import json
from pathlib import Path

from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from django_browser_ops.models import Operation

APP = "django_browser_ops"


def read(name):
    return json.loads(Path(__file__).with_name(name).read_text())


def upgrade(sample, *, last_migration):
    """Put a release's rows in the release's tables, and migrate."""
    tables = MigrationExecutor(connection).migrate([(APP, last_migration)]).apps
    models = {name: tables.get_model(APP, name) for name in sample["rows"]}
    with transaction.atomic(), connection.cursor() as cursor:
        for name, rows in sample["rows"].items():
            models[name].objects.bulk_create(models[name](**row) for row in rows)
        for statement in connection.ops.sequence_reset_sql(no_style(), models.values()):
            cursor.execute(statement)
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())


def stored(key):
    return Operation.objects.get(idempotency_key=key)
