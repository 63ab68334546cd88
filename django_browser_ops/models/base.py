from typing import Any, ClassVar, Self

from django.db import models, router


class _PrimaryQuerySet(models.QuerySet[Any]):
    _db: str | None
    _hints: dict[str, Any]

    @property
    def db(self) -> str:
        return self._db or router.db_for_write(self.model, **self._hints)


class _PrimaryManager(models.Manager[Any]):
    _queryset_class = _PrimaryQuerySet


class PrimaryModel(models.Model):
    """Read where it is written, also through a relation or as a deferred field.

    Django would ask the router for a replica, which may lack the row or hold an old fence.
    """

    objects: ClassVar[models.Manager[Self]] = _PrimaryManager()

    class Meta:
        abstract = True
        base_manager_name = "objects"
