"""The record of dispatched steps, which keeps a step from running twice or without approval."""

from django.db.models import QuerySet

from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.transactions import lock
from django_browser_ops.errors import ApprovalRequired
from django_browser_ops.lifecycle.approvals import approved_request, check_unexpired
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.models import Approval
from django_browser_ops.models.states import Decision
from django_browser_ops.values.target import Target


class StoredActionLog:
    """An action log that commits before and after each step, and checks the approval before."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease

    @borrowed_connections()
    def approved_targets(self) -> list[Target]:
        return self._check(self._approval.first()).targets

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

    @property
    def _approval(self) -> QuerySet[Approval]:
        return Approval.objects.filter(operation=self._lease.operation.pk)

    def _check(self, approval: Approval | None) -> Approval:
        operation = self._lease.operation
        if approval is None:
            raise ApprovalRequired("Nobody has approved these actions.")
        if approval.state != Decision.APPROVED:
            raise ApprovalRequired(approval.late_revocation or f"The approval is {approval.state}.")
        check_unexpired(approval)
        granted = (approval.actor_id, approval.run_id, approved_request(approval).digest)
        if granted != (operation.actor_id, operation.run_id, operation.request.digest):
            raise ApprovalRequired(
                "The approval is for another actor, run, URL or list of actions."
            )
        return approval
