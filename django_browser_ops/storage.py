"""Where artifacts are kept: ``STORAGES["browser_ops"]``, or else a private folder."""

import contextlib
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn, cast
from uuid import UUID

from django.conf import settings
from django.core.files.storage import FileSystemStorage, Storage, storages
from django.core.signals import setting_changed
from django.dispatch import receiver
from django.utils.functional import LazyObject, empty

from django_browser_ops.errors import StorageFailed

ALIAS = "browser_ops"


class PrivateStorage(FileSystemStorage):
    """The default storage: a folder outside ``MEDIA_ROOT``, which web servers serve to anyone."""

    def __init__(self) -> None:
        folder = Path(getattr(settings, "BASE_DIR", ".")) / "browser_ops_artifacts"
        super().__init__(folder, file_permissions_mode=0o640, directory_permissions_mode=0o750)

    def url(self, name: str | None) -> NoReturn:
        raise ValueError("Artifacts have no public URL. Serve artifact.file from a view.")


class _ConfiguredStorage(LazyObject):  # type: ignore[type-arg]
    """The artifacts' storage, looked up in the settings on first use."""

    def _setup(self) -> None:
        self._wrapped = storages[ALIAS] if ALIAS in settings.STORAGES else PrivateStorage()


_storage: Any = _ConfiguredStorage()


def artifact_storage() -> Storage:
    """Return the storage for artifacts. A migration names this function by its dotted path."""
    return cast("Storage", _storage)


@contextlib.contextmanager
def saving(name: str, *, kind: str) -> Iterator[None]:
    """Turn a failure to save the named file into ``StorageFailed``, and delete what was written."""
    try:
        yield
    except Exception as error:  # Each storage raises exceptions of its own.
        with contextlib.suppress(Exception):
            artifact_storage().delete(name)
        # An OSError's full text would show the server's paths to whoever reads the result.
        cause = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        raise StorageFailed(f"The {kind} could not be saved to the storage: {cause}") from error


def delete_files(operation_id: UUID) -> None:
    """Delete an operation's folder, including any file whose worker died before recording it."""
    storage, folder = artifact_storage(), str(operation_id)
    with contextlib.suppress(FileNotFoundError):
        for name in storage.listdir(folder)[1]:
            # django-storages lists whole paths for Azure, and bare names for S3 and Google Cloud.
            storage.delete(f"{folder}/{posixpath.basename(name)}")
        storage.delete(folder)


@receiver(setting_changed)
def _forget_storage(*, setting: str, **kwargs: Any) -> None:
    if setting in ("STORAGES", "BASE_DIR"):
        _storage._wrapped = empty
