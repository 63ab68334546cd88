"""The table of captured files, which are deleted with their operation."""

from functools import partial
from typing import Any, Self
from uuid import UUID

from django.core.files.base import ContentFile
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from django_browser_ops.models.base import PrimaryModel
from django_browser_ops.models.operation import Operation
from django_browser_ops.storage import artifact_storage, delete_files, saving
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.files import CapturedFile


class Artifact(PrimaryModel):
    """A file that an operation captured or downloaded, or that a proposal uploads.

    Attributes:
        operation: The operation that captured it.
        kind: The name that asked for it in ``capture``, such as ``"screenshot"``, or ``"upload"``.
        name: For a download or an upload, the file's name, which is safe to save it under.
        file: The stored file. In the default storage it has no public URL.
        content_type: Its media type, such as ``"image/png"``.
        size: Its length in bytes.
    """

    operation = models.ForeignKey(Operation, models.CASCADE, related_name="artifacts")
    kind = models.CharField(max_length=16)
    file = models.FileField(storage=artifact_storage)
    name = models.CharField(max_length=255, blank=True, default="")
    content_type = models.CharField(max_length=128)
    size = models.PositiveIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["operation", "kind", "name"], name="browser_ops_one_per_name"
            ),
        ]
        default_permissions = ()
        ordering = ["id"]

    def __str__(self) -> str:
        return self.path

    @classmethod
    def saved(cls, file: CapturedFile, *, operation_id: UUID) -> Self:
        """Write a file to the storage, and return its row, which is not yet inserted."""
        artifact = cls(
            operation_id=operation_id,
            kind=file.kind,
            name=file.name,
            content_type=file.content_type,
            size=len(file.content),
        )
        with saving(artifact.path, kind=file.kind):
            artifact.file.save(artifact.path, ContentFile(file.content), save=False)
        return artifact

    @property
    def is_picture(self) -> bool:
        return not self.name and self.content_type.startswith("image/")

    @property
    def path(self) -> str:
        """The name under which the file is saved in the storage."""
        # Storages and web servers choose a file's type by its extension.
        if self.name:
            return f"{self.operation_id}/{self.kind}-{digest_of(self.name)[:16]}.bin"
        is_text = self.content_type.startswith("text/")
        extension = "txt" if is_text else self.content_type.partition("/")[2]
        return f"{self.operation_id}/{self.kind}.{extension}"


@receiver(post_delete, sender=Operation)
def _delete_files(instance: Operation, using: str, **kwargs: Any) -> None:
    if instance.request.capture:
        transaction.on_commit(partial(delete_files, instance.pk), using=using)
