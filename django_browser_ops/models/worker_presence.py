"""The table of workers that are alive."""

from django.db import models
from django.utils import timezone

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.operation import MAX_ID_LENGTH


class Presence(PrimaryModel):
    """A worker's record that it is alive. Recovery never reads it, and relies on leases.

    Attributes:
        name: The worker's ``host:pid``.
        concurrency: How many browser pages it can have open at once.
        started_at: When it started.
        expires_at: When it counts as dead, unless it renews this row.
    """

    name = models.CharField(primary_key=True, max_length=MAX_ID_LENGTH)
    concurrency = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
