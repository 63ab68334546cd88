"""The table of captured files, which are deleted with their operation."""

from functools import partial
from typing import Any

from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.operation import Operation
from django_browser_ops.storage import artifact_storage, delete_files


class Artifact(PrimaryModel):
    """A captured file: a screenshot, a PDF, or a page's preview image, HTML or JSON responses.

    Attributes:
        operation: The operation that captured it.
        kind: The name that asked for it in ``capture``, such as ``"screenshot"``.
        file: The stored file. In the default storage it has no public URL.
        content_type: Its media type, such as ``"image/png"``.
        size: Its length in bytes.
    """

    operation = models.ForeignKey(Operation, models.CASCADE, related_name="artifacts")
    kind = models.CharField(max_length=16)
    file = models.FileField(storage=artifact_storage)
    content_type = models.CharField(max_length=64)
    size = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["operation", "kind"], name="browser_ops_one_per_kind"),
        ]
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path

    @property
    def is_picture(self) -> bool:
        return self.content_type.startswith("image/")

    @property
    def path(self) -> str:
        """The name under which the file is saved in the storage."""
        # Storages and web servers choose a file's type by its extension.
        is_text = self.content_type.startswith("text/")
        extension = "txt" if is_text else self.content_type.partition("/")[2]
        return f"{self.operation_id}/{self.kind}.{extension}"


@receiver(post_delete, sender=Operation)
def _delete_files(instance: Operation, using: str, **kwargs: Any) -> None:
    if instance.request.capture:
        transaction.on_commit(partial(delete_files, instance.pk), using=using)
