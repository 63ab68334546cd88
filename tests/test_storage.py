"""A storage that fails costs the file, and nothing else."""

import resource

import pytest
from django.core.files.storage import FileSystemStorage

from django_browser_ops import approve
from django_browser_ops.backends import FakeBackend, FakePage
from django_browser_ops.models import Artifact
from tests.support.documents import PNG
from tests.support.operations import ACTOR, slots_held
from tests.support.proposals import FORM, URL, outcomes, performed, previewed


class FullDisk(FileSystemStorage):
    """The kernel refuses to write more than the start of a file."""

    def _save(self, name, content):
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, limits[1]))
        try:
            return super()._save(name, content)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


class Unreachable(FileSystemStorage):
    """A remote storage that can neither save nor delete."""

    def _save(self, *arguments):
        raise RuntimeError("The bucket is gone")

    delete = _save


@pytest.fixture
def use_storage(db, settings, tmp_path, use_context):
    def use_storage(storage):
        options = {"BACKEND": f"{__name__}.{storage.__name__}", "OPTIONS": {"location": tmp_path}}
        settings.STORAGES = settings.STORAGES | {"browser_ops": options}

    use_context(backend=FakeBackend({URL: FakePage(FORM, files={"screenshot": PNG})}))
    return use_storage


@pytest.mark.parametrize(
    ("storage", "cause"),
    [(FullDisk, "File too large"), (Unreachable, "RuntimeError: The bucket is gone")],
)
def test_a_read_ends_with_the_cause_and_leaves_nothing(
    browse, use_storage, tmp_path, storage, cause
):
    use_storage(storage)
    error = browse(URL, capture=["screenshot"]).error
    assert (error.code, error.retryable) == ("PROVIDER_ERROR", True)
    assert error.message == f"The screenshot could not be saved to the storage: {cause}"
    assert (slots_held(ACTOR), Artifact.objects.count(), list(tmp_path.rglob("*.png"))) == (
        0,
        0,
        [],
    )


def test_a_receipt_without_its_screenshot_says_what_was_done(use_storage, admin_user):
    operation = approve(previewed().pk, by=admin_user)
    use_storage(FullDisk)
    result = performed(operation)
    assert (result.status, outcomes(result)) == ("ok", ["done", "done"])
    assert [warning.code for warning in result.warnings] == ["FILE_NOT_STORED"]
    assert (slots_held(ACTOR), operation.artifacts.count()) == (0, 0)
