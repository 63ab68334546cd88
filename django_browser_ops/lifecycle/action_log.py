"""The record of dispatched steps, which keeps a step from running twice or without approval."""

from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import lock
from django_browser_ops.errors import ApprovalRequired, ApprovalStale, ProviderError
from django_browser_ops.lifecycle.approvals import approved_request, check_in_force
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.models import Approval, Artifact, Invocation
from django_browser_ops.values.files import CapturedFile
from django_browser_ops.values.target import Target


class StoredActionLog:
    """An action log that commits before and after each step, and checks the approval before."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease

    @in_shared_thread("operations")
    def approved_targets(self) -> list[Target]:
        return self._check(self._approval.first()).targets

    def approved_files(self) -> dict[str, CapturedFile]:
        """Return the files to upload, if each is still the one that was approved."""
        if not (described := self._lease.operation.request.flow.files):
            return {}
        stored = self._uploads()
        return {key: _read(stored.get(each["name"]), each) for key, each in described.items()}

    def record_dispatch(self, step: int) -> None:
        """Record that a step is about to be dispatched, unless the approval no longer holds."""
        # Under the approval's lock, so that a revocation comes either before this or after it.
        self._lease.record_progress(
            f"Step {step} is dispatched",
            check=lambda: self._check(lock(self._approval)),
            steps_dispatched=step,
        )

    def confirm(self, step: int) -> None:
        self._lease.record_progress(f"Step {step} is done", steps_done=step)

    @in_shared_thread("operations")
    def _uploads(self) -> dict[str, Artifact]:
        uploads = self._check(self._approval.first()).preview.artifacts.filter(kind="upload")
        return {artifact.name: artifact for artifact in uploads}

    @property
    def _approval(self) -> QuerySet[Approval]:
        operation = self._lease.operation
        if not operation.request.flow.uses:
            return Approval.objects.filter(operation=operation.pk)
        invocation = Invocation.objects.filter(operation=operation.pk)
        return Approval.objects.filter(pk__in=invocation.values("approval"))

    def _check(self, approval: Approval | None) -> Approval:
        operation = self._lease.operation
        if approval is None:
            raise ApprovalRequired("Nobody has approved these actions.")
        check_in_force(approval)
        asked = operation.request
        asked = replace(asked, params=None) if approval.is_standing else asked
        granted = (approval.actor_id, approval.run_id, approved_request(approval).digest)
        if granted != (operation.actor_id, operation.run_id, asked.digest):
            raise ApprovalRequired(
                "The approval is for another actor, run, URL or list of actions."
            )
        return approval


def _read(artifact: Artifact | None, approved: dict[str, Any]) -> CapturedFile:
    name = approved["name"]
    if artifact is None or not artifact.file.storage.exists(artifact.file.name):
        raise ProviderError(f"{name} is missing. Do workers and web servers share a storage?")
    with artifact.file.open() as stored:
        content = stored.read(approved["size"] + 1)
    file = CapturedFile(
        kind=artifact.kind, content_type=artifact.content_type, content=content, name=name
    )
    if file.digest != approved["sha256"]:
        raise ApprovalStale(f"{name} is no longer the file that was approved.")
    return file
