"""Filters, search and paging that stay quick with a million operations."""

import contextlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from uuid import UUID

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from django_browser_ops.models import Operation
from django_browser_ops.monitoring import OUTCOMES, needing_attention
from django_browser_ops.values.request import KINDS

MAX_COUNTED = 10_000
MAX_SEARCHED = 100_000


class CappedPaginator(Paginator):  # type: ignore[type-arg]
    """A paginator that stops counting at ``MAX_COUNTED`` rows."""

    @cached_property
    def count(self) -> int:
        operations: Any = self.object_list
        return int(operations.order_by()[:MAX_COUNTED].count())

    @property
    def is_capped(self) -> bool:
        return self.count == MAX_COUNTED


class AttentionFilter(admin.SimpleListFilter):
    """A filter for the operations that an operator should look at."""

    title = "attention"
    parameter_name = "attention"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [("needed", "Needs attention"), ("warnings", "Has warnings")]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Operation]) -> QuerySet[Operation]:
        if self.value() == "warnings":
            return _newest(queryset).filter(has_warnings=True)
        return needing_attention(queryset) if self.value() else queryset


class ChoiceFilter(admin.SimpleListFilter):
    """A filter with fixed values. Django's own would read the whole table to find them."""

    parameter_name: str
    values: Sequence[str]

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        return [(value, value) for value in self.values]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Operation]) -> QuerySet[Operation]:
        if not (value := self.value()):
            return queryset
        if value not in self.values:
            return queryset.none()
        return queryset.filter(**{self.parameter_name: value})


class OutcomeFilter(ChoiceFilter):
    """A filter by the result's status."""

    title = parameter_name = "outcome"
    values = OUTCOMES


class KindFilter(ChoiceFilter):
    """A filter by the kind of operation."""

    title = parameter_name = "kind"
    values = (*KINDS, "preview", "act")


def search(operations: QuerySet[Operation], term: str) -> QuerySet[Operation]:
    """Return the operation with this id, or the recent ones that match the term.

    No index can find part of a URL, so only the newest ``MAX_SEARCHED`` are searched.
    """
    if not (term := term.strip()):
        return operations
    with contextlib.suppress(ValueError):
        if (by_id := operations.filter(pk=UUID(term))).exists():
            return by_id
    found = Q(url__icontains=term) | Q(actor_id__icontains=term) | Q(run_id__icontains=term)
    return _newest(operations).filter(found | Q(error_code=term.upper()) | Q(idempotency_key=term))


def _newest(operations: QuerySet[Operation]) -> QuerySet[Operation]:
    """Bound a condition that no index serves to the newest ``MAX_SEARCHED`` operations."""
    times = Operation.objects.order_by("-created_at").values_list("created_at", flat=True)
    oldest = times[MAX_SEARCHED - 1 : MAX_SEARCHED].first()
    return operations.filter(created_at__gte=oldest) if oldest else operations
