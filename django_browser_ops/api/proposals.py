"""The public calls that propose actions and decide on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from django_browser_ops.api.submission import submit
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
    """Ask for a person's approval to act on a page, and return the pending ``Approval``.

    A worker first makes its ``preview``, which opens the page and touches nothing. The signal
    ``approval_requested`` is sent when that is ready for a person.

    Args:
        actor_id: Who asks, in your own words.
        run_id: Your name for the larger piece of work that this belongs to.
        url: The page on which every step's target is visible.
        actions: The steps, in order: ``Action`` values, or candidate actions from ``inspect``.
        idempotency_key: A later call with this actor and key gets the same approval.
        budget: The ``Budget`` of the preview, and again of the action.
        wait_for: A CSS selector that must match before the page is used.
    """
    request = preview_request(url, actions, budget=budget, wait_for=wait_for)
    preview = submit(request, actor_id=actor_id, run_id=run_id, idempotency_key=idempotency_key)
    return Approval.objects.get(preview=preview)


def approve(approval_id: UUID | str, *, by: Any) -> Operation:
    """Use the approval up, and return the operation that acts.

    Args:
        approval_id: The approval's ``id``.
        by: The user who decides, who must be active and have the permission ``review_approval``.

    Raises:
        NotAuthorized: ``by`` may not decide.
        ApprovalRequired: It has expired or was decided, or its preview has not succeeded.
    """
    approval = _decide(approval_id, Decision.APPROVED, by)
    dispatch_on_commit(approval.actor_id)
    assert approval.operation
    return approval.operation


def reject(approval_id: UUID | str, *, by: Any) -> Approval:
    """Refuse a pending proposal, and return it.

    Args:
        approval_id: The approval's ``id``.
        by: The user who decides, who must be active and have the permission ``review_approval``.

    Raises:
        NotAuthorized: ``by`` may not decide.
        ApprovalRequired: It was decided already.
    """
    return _decide(approval_id, Decision.REJECTED, by)


def revoke(approval_id: UUID | str, *, by: Any) -> Approval:
    """Withdraw a proposal or an approval. No step is dispatched once this has committed.

    Steps that have run are not undone. The returned approval says which they are, in
    ``steps_before_revocation`` and in words in ``late_revocation``.

    Args:
        approval_id: The approval's ``id``.
        by: The user who decides, who must be active and have the permission ``review_approval``.

    Raises:
        NotAuthorized: ``by`` may not decide.
        ApprovalRequired: It was rejected or revoked already, or its action has ended.
    """
    return _decide(approval_id, Decision.REVOKED, by)


def preview_request(
    url: str,
    actions: Sequence[Action | Mapping[str, Any]],
    *,
    budget: Budget | None,
    wait_for: str | None = None,
) -> Request:
    """Check a proposal's arguments, and return the request of its preview."""
    page = Request.parse(kind="inspect", url=url, budget=budget, wait_for=wait_for)
    request = replace(page, kind="preview", actions=parse_actions(actions), capture=("screenshot",))
    request.check_steps(request.full_budget(conf.budget))
    return request


def _decide(approval_id: UUID | str, decision: Decision, by: Any) -> Approval:
    if not (getattr(by, "is_active", False) and by.has_perm(PERMISSION)):
        raise NotAuthorized(f"by must be an active user with the permission {PERMISSION}.")
    name = str(by.get_username())[:MAX_ID_LENGTH]
    return approvals.decide(parse_uuid("approval_id", approval_id), decision, by=name)
