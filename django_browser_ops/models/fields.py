"""A model field for times that the database's clock sets."""

from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.db import models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.utils import timezone


class DatabaseClockField(models.DateTimeField):
    """A datetime that is set from the database's clock, and read like any other on the site.

    SQLite's clock is in UTC, but without ``USE_TZ`` Django reads stored values as local time. This
    field converts between the two.
    """

    def from_db_value(
        self, value: datetime | None, expression: Any, connection: BaseDatabaseWrapper
    ) -> datetime | None:
        if value is None or not _clocks_differ(connection):
            return value
        return timezone.make_naive(value.replace(tzinfo=UTC), timezone.get_default_timezone())

    def get_db_prep_value(
        self, value: Any, connection: BaseDatabaseWrapper, prepared: bool = False
    ) -> Any:
        value = value if prepared else self.get_prep_value(value)
        if isinstance(value, datetime) and timezone.is_naive(value) and _clocks_differ(connection):
            value = timezone.make_naive(value.replace(tzinfo=timezone.get_default_timezone()), UTC)
        return super().get_db_prep_value(value, connection, prepared=True)

    def deconstruct(self) -> Any:
        # The column is an ordinary one, so migrations need not know of this class.
        name, _, args, kwargs = super().deconstruct()
        return name, "django.db.models.DateTimeField", args, kwargs


def _clocks_differ(connection: BaseDatabaseWrapper) -> bool:
    return connection.vendor == "sqlite" and not settings.USE_TZ
