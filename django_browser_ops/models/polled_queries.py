"""The queries that polling loops repeat."""

from typing import Any
from uuid import UUID

from django.apps import apps
from django.db.models import QuerySet

from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.prepared import Parameter, Prepared


@Prepared
def _progress(pk: Parameter) -> QuerySet[Any, Any]:
    operations: QuerySet[Any] = apps.get_model("django_browser_ops", "Operation").objects.all()
    return operations.filter(pk=pk).values_list("outcome", "fence")


@borrowed_connections()
def outcome_of(operation_id: UUID) -> str | None:
    """Return the result's status: empty if there is none yet, ``None`` for a missing operation."""
    row = _progress.first(pk=operation_id)
    return row[0] if row else None


def fence_of(operation_id: UUID) -> int | None:
    row = _progress.first(pk=operation_id)
    return row[1] if row else None
