"""The queries that polling loops repeat.

They are raw SQL, because the ORM takes ten times as long to build one as the database takes to
answer it.
"""

from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import UUIDField

from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import connection
from django_browser_ops.models.states import State

_ID: Any = UUIDField()


@borrowed_connections()
def outcome_of(operation_id: UUID) -> str | None:
    """Return the result's status: empty if there is none yet, ``None`` for a missing operation."""
    outcome: str | None = _ask("SELECT outcome FROM {} WHERE id = %s", _stored(operation_id))
    return outcome


def fence_of(operation_id: UUID) -> int | None:
    fence: int | None = _ask("SELECT fence FROM {} WHERE id = %s", _stored(operation_id))
    return fence


def is_anything_reserved() -> bool:
    # ORDER BY makes the database use the index instead of scanning the table.
    return bool(
        _ask("SELECT 1 FROM {} WHERE state = %s ORDER BY actor_id LIMIT 1", State.RESERVED.value)
    )


def _stored(operation_id: UUID) -> Any:
    return _ID.get_db_prep_value(operation_id, connection())


def _ask(sql: str, value: Any) -> Any:
    db, table = connection(), apps.get_model("django_browser_ops", "Operation")._meta.db_table
    with db.cursor() as cursor:
        cursor.execute(sql.format(db.ops.quote_name(table)), [value])
        row = cursor.fetchone()
    return row and row[0]
