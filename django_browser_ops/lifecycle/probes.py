"""The questions that are asked while waiting, or several times for each operation.

They are SQL, because the ORM takes ten times as long to build one as the database takes to answer.
"""

from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import UUIDField

from django_browser_ops.lifecycle.transactions import connection

_ID: Any = UUIDField()


def outcome_of(operation_id: UUID) -> str | None:
    """Empty while there is no result, and ``None`` if there is no such operation."""
    found = first_row("outcome", "id = %s", _stored(operation_id))
    return found[0] if found else None


def fence_of(operation_id: UUID) -> int | None:
    found = first_row("fence", "id = %s", _stored(operation_id))
    return found[0] if found else None


def first_row(columns: str, where: str, *values: Any) -> tuple[Any, ...] | None:
    """Select from the operations. Only ``values`` may come from outside the source code."""
    db, table = connection(), apps.get_model("django_browser_ops", "Operation")._meta.db_table
    with db.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM {db.ops.quote_name(table)} WHERE {where}", values)
        row: tuple[Any, ...] | None = cursor.fetchone()
    return row


def _stored(operation_id: UUID) -> Any:
    return _ID.get_db_prep_value(operation_id, connection())
