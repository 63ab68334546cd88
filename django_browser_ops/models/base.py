"""The base class that keeps the app's models off read replicas."""

from typing import Any, ClassVar, Self

from django.db import models, router


class PrimaryQuerySet(models.QuerySet[Any]):
    """A queryset that reads from the database that it would write to."""

    _db: str | None
    _hints: dict[str, Any]

    @property
    def db(self) -> str:
        return self._db or router.db_for_write(self.model, **self._hints)


class PrimaryManager(models.Manager[Any]):
    """The manager whose querysets read from the primary database."""

    _queryset_class = PrimaryQuerySet


class PrimaryModel(models.Model):
    """A model that is always read from the primary database, even through a relation.

    Django would ask the router for a replica, which may lack the row or hold an old fence.
    """

    objects: ClassVar[models.Manager[Self]] = PrimaryManager()

    class Meta:
        abstract = True
        base_manager_name = "objects"
