"""The public functions for actions. Import them from ``django_browser_ops``."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django_browser_ops.conf import conf
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.lifecycle import approvals
from django_browser_ops.models import MAX_ID_LENGTH, Approval, Operation
from django_browser_ops.models.states import Decision
from django_browser_ops.runner.dispatch import dispatch_on_commit
from django_browser_ops.values.action import Action, parse_actions
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.request import Request
from django_browser_ops.values.text import parse_uuid

PERMISSION = "django_browser_ops.review_approval"


def propose(
    *,
    actor_id: str,
    run_id: str,
    url: str,
    actions: Sequence[Action | Mapping[str, Any]],
    idempotency_key: str | None = None,
    budget: Budget | None = None,
    wait_for: str | None = None,
) -> Approval:
    """Ask for a person's approval. Its ``preview`` opens the page and touches nothing."""
    request = preview_request(url, actions, budget=budget, wait_for=wait_for)
    approval = approvals.propose(request, actor_id=actor_id, run_id=run_id, key=idempotency_key)
    dispatch_on_commit(actor_id)
    return approval


def approve(approval_id: UUID | str, *, by: Any) -> Operation:
    """Use the approval up, and return the operation that acts."""
    approval = _decide(approval_id, Decision.APPROVED, by)
    dispatch_on_commit(approval.actor_id)
    assert approval.operation
    return approval.operation


def reject(approval_id: UUID | str, *, by: Any) -> Approval:
    return _decide(approval_id, Decision.REJECTED, by)


def revoke(approval_id: UUID | str, *, by: Any) -> Approval:
    """Withdraw a proposal or an approval. No step is dispatched once this has committed."""
    return _decide(approval_id, Decision.REVOKED, by)


def preview_request(
    url: str,
    actions: Sequence[Action | Mapping[str, Any]],
    *,
    budget: Budget | None,
    wait_for: str | None = None,
) -> Request:
    page = Request.parse(kind="inspect", url=url, budget=budget, wait_for=wait_for)
    request = replace(page, kind="preview", actions=parse_actions(actions), capture=("screenshot",))
    request.check_steps(request.full_budget(conf.budget))
    return request


def _decide(approval_id: UUID | str, decision: Decision, by: Any) -> Approval:
    if not (getattr(by, "is_active", False) and by.has_perm(PERMISSION)):
        raise NotAuthorized(f"by must be an active user with the permission {PERMISSION}.")
    name = str(by.get_username())[:MAX_ID_LENGTH]
    return approvals.decide(parse_uuid("approval_id", approval_id), decision, by=name)
