"""Filling the table quickly, for what has to hold at scale, and reading all that it holds."""

from django.db import connection

from django_browser_ops.models import Operation

_NEW_ID = {
    "postgresql": "gen_random_uuid()",
    "sqlite": "lower(hex(randomblob(16)))",
}


def stored_text():
    """Every operation's row and result, the latter decompressed, for a search for secrets."""
    results = [each.result for each in Operation.objects.all()]
    return str([*Operation.objects.values(), *(each.to_dict() for each in results if each)])


def copy_operation(operation, count):
    """Add copies of an operation that has no idempotency key."""
    table = Operation._meta.db_table
    columns = ", ".join(f.column for f in Operation._meta.concrete_fields if not f.primary_key)
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} (id, {columns}) "
            "WITH RECURSIVE more(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM more WHERE n < %s) "
            f"SELECT {_NEW_ID[connection.vendor]}, {columns} FROM {table}, more WHERE id = %s",
            [count, Operation._meta.pk.get_db_prep_value(operation.pk, connection)],
        )
