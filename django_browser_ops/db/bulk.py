"""Giving many rows each its own new values."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.db.models import Model
from django.db.models.expressions import Combinable

from django_browser_ops.db.transactions import connection


def update_rows(model: type[Model], changes: Mapping[Any, Mapping[str, Any]]) -> None:
    """Update rows by their keys. Call it in a transaction.

    ``bulk_update`` builds an expression for every value, which takes far longer than the writing.
    """
    db, meta = connection(), model._meta
    by_columns: dict[tuple[str, ...], list[Any]] = defaultdict(list)
    by_expression: dict[tuple[str, Combinable], list[Any]] = defaultdict(list)
    for pk, values in changes.items():
        plain = []
        for name, value in values.items():
            if isinstance(value, Combinable):
                by_expression[name, value].append(pk)
            else:
                plain.append(name)
        if plain:
            by_columns[tuple(plain)].append(pk)
    for names, keys in by_columns.items():
        fields: list[Any] = [*map(meta.get_field, names), meta.pk]
        *columns, key = (f"{db.ops.quote_name(field.column)} = %s" for field in fields)
        sql = f"UPDATE {db.ops.quote_name(meta.db_table)} SET {', '.join(columns)} WHERE {key}"
        rows = (zip(fields, [*map(changes[pk].get, names), pk], strict=True) for pk in keys)
        with db.cursor() as cursor:
            cursor.executemany(sql, [[f.get_db_prep_save(v, db) for f, v in row] for row in rows])
    for (name, expression), keys in by_expression.items():
        model._base_manager.filter(pk__in=keys).update(**{name: expression})
