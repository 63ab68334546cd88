from django.db import models
from django.utils import timezone

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.operation import MAX_ID_LENGTH


class Presence(PrimaryModel):
    """A worker's sign of life. It is only for people to read: leases decide everything."""

    name = models.CharField(primary_key=True, max_length=MAX_ID_LENGTH)
    concurrency = models.PositiveIntegerField()
    started_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
