"""An approval's life: pending, then approved, rejected or revoked."""

from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.utils import timezone

from django_browser_ops.conf import conf
from django_browser_ops.db.transactions import (
    database,
    from_now,
    lock,
    short_transaction,
)
from django_browser_ops.errors import ApprovalRequired, InvalidInput, NotAuthorized
from django_browser_ops.lifecycle.reserve import reserve
from django_browser_ops.models import Approval, Operation
from django_browser_ops.models.states import Decision
from django_browser_ops.values.request import Request

DECISIONS = {
    Decision.APPROVED: {Decision.PENDING},
    Decision.REJECTED: {Decision.PENDING},
    Decision.REVOKED: {Decision.PENDING, Decision.APPROVED},
}
"""Each decision, and the states in which it can be made."""

_BOUND = ("actor_id", "run_id", "url", "request_digest")


def propose(request: Request, *, actor_id: str, run_id: str, key: str | None) -> Operation:
    """Reserve a preview together with its approval, and return the preview."""
    with transaction.atomic(using=database()):
        preview = reserve(request, actor_id=actor_id, run_id=run_id, idempotency_key=key)
        bound = {name: getattr(preview, name) for name in _BOUND}
        expiry = {"expires_at": from_now(conf.approval_seconds)}
        _, is_new = Approval.objects.get_or_create(preview=preview, defaults=bound | expiry)
        if is_new and preview.outcome:
            raise NotAuthorized("This idempotency_key belongs to a proposal that was deleted.")
        return preview


def decide(approval_id: UUID, decision: Decision, *, by: str) -> Approval:
    """Record a decision. If it approves, also reserve the operation that acts.

    The row is locked, so only one of several simultaneous decisions succeeds.
    """
    with short_transaction():
        row = Approval.objects.filter(pk=approval_id)
        if (approval := lock(row)) is None:
            raise InvalidInput(f"approval_id: there is no approval {approval_id}.")
        if approval.state not in DECISIONS[decision]:
            raise ApprovalRequired(f"The proposal was already {approval.state}.")
        if approval.action_was_deleted or (approval.operation and approval.operation.outcome):
            raise ApprovalRequired("It is too late: the approval has been used.")
        if decision == Decision.APPROVED:
            check_unexpired(approval)
            row.update(operation=_reserve_action(approval, by=by))
        elif approval.operation:
            # Exact, because a step is dispatched only under the lock that is held here.
            row.update(steps_before_revocation=approval.operation.steps_dispatched)
        row.update(state=decision, decided_by=by, decided_at=timezone.now())
        return row.get()


def _reserve_action(approval: Approval, *, by: str) -> Operation:
    # The timeline keeps the approver's name, which a revocation replaces in the approval.
    return reserve(
        approved_request(approval),
        actor_id=approval.actor_id,
        run_id=approval.run_id,
        cause=f"Approved by {by}",
    )


def check_unexpired(approval: Approval) -> None:
    if approval.has_expired():
        raise ApprovalRequired("The approval has expired. Propose the actions again.")


def approved_request(approval: Approval) -> Request:
    """Return the one request that an approval authorises: its preview's, with the kind ``act``."""
    preview: Operation = approval.preview
    request = preview.request
    bound = (approval.actor_id, approval.run_id, approval.url, "preview", approval.request_digest)
    if bound != (preview.actor_id, preview.run_id, request.url, request.kind, request.digest):
        raise NotAuthorized("The approval does not match the actor, run or request of its preview.")
    if preview.outcome != "ok":
        state = "failed" if preview.outcome else "is not ready yet"
        raise ApprovalRequired(f"The preview {state}, and nothing is approved unseen.")
    return replace(request, kind="act")
