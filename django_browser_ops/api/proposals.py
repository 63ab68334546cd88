"""The public calls that propose actions and decide on them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal
from typing import Any, Literal
from uuid import UUID

from django_browser_ops.api.submission import submit
from django_browser_ops.api.uploads import read_uploads
from django_browser_ops.conf import conf
from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.lifecycle import approvals
from django_browser_ops.models import MAX_ID_LENGTH, Approval, Operation
from django_browser_ops.models.states import Decision
from django_browser_ops.runner.dispatch import dispatch_on_commit
from django_browser_ops.values.action import Action, parse_actions
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.flow import Flow
from django_browser_ops.values.parameters import check_placement
from django_browser_ops.values.request import Request
from django_browser_ops.values.text import check_text, parse_uuid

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
    login: str | None = None,
    capture: Iterable[str] = (),
    max_total: tuple[str | Decimal, str] | None = None,
    total: str | Literal[False] | None = None,
    confirmed_by: str | None = None,
    files: Mapping[str, Any] | None = None,
    uses: int | None = None,
    params: Mapping[str, Sequence[str | int]] | None = None,
    expires_in: float | timedelta | None = None,
) -> Approval:
    """Ask for a person's approval to act on a page, and return the pending ``Approval``.

    A worker first makes its ``preview``, which opens the page and touches nothing. The signal
    ``approval_requested`` is sent when that is ready for a person.

    Args:
        actor_id: Who asks, in your own words.
        run_id: Your name for the larger piece of work that this belongs to.
        url: The page on which the steps begin.
        actions: The steps, in order: ``Action`` values, or candidate actions from ``inspect``.
            One whose target is not in that page yet needs ``expect``.
        idempotency_key: A later call with this actor and key gets the same approval.
        budget: The ``Budget`` of the preview, and again of the action.
        wait_for: A CSS selector that must match before the page is used.
        login: The name of a login in ``Context.logins``, to act signed in.
        capture: ``["download"]`` keeps the files that the steps download.
        max_total: An amount and a currency, such as ``("25.00", "USD")``. The total may change up
            to this. Without it, a sum that the reviewer never saw is ``APPROVAL_STALE``.
        total: A CSS selector for the element that shows the sum to pay, where the page does not
            label it plainly or shows other sums that change. ``False`` declares that the steps
            pay nothing, so that no sum is checked.
        confirmed_by: A CSS selector for what the site shows on success. If it does not appear, the
            result is ``unknown``.
        files: Django ``File`` objects by name, for ``Action("upload", selector, [name])``. They are
            copied now, and the approval is bound to their digests.
        uses: Makes it a standing approval, which ``invoke`` may use this often. The arguments of
            ``fill`` and ``select``, and ``within``, may then hold ``{{param:name}}``.
        params: The choices of some parameters, each a list of texts or a ``range``. Any other
            takes any text, but no number where money is at stake.
        expires_in: Seconds or a ``timedelta`` from now, in place of ``APPROVAL_SECONDS``.
    """
    uploads = read_uploads({} if files is None else files)
    request = preview_request(
        url,
        actions,
        budget=budget,
        wait_for=wait_for,
        login=login,
        capture=capture,
        max_total=max_total,
        total=total,
        params=params,
        confirmed_by=confirmed_by,
        files=uploads,
        uses=uses,
        expires_in=expires_in,
    )
    preview = submit(
        request,
        actor_id=actor_id,
        run_id=run_id,
        idempotency_key=idempotency_key,
        files=uploads.values(),
    )
    return Approval.objects.get(preview=preview)


def approve(approval_id: UUID | str, *, by: Any) -> Operation | None:
    """Use the approval up, and return the operation that acts.

    For a standing approval it runs nothing, and returns ``None``.

    Args:
        approval_id: The approval's ``id``.
        by: The user who decides, who must be active and have the permission ``review_approval``.

    Raises:
        NotAuthorized: ``by`` may not decide.
        ApprovalRequired: It has expired or was decided, or its preview has not succeeded.
    """
    approval = _decide(approval_id, Decision.APPROVED, by)
    dispatch_on_commit(approval.actor_id)
    return approval.operation


def invoke(
    approval_id: UUID | str,
    *,
    actor_id: str,
    params: Mapping[str, str | int] | None = None,
    idempotency_key: str | None = None,
) -> Operation:
    """Take one use of a standing approval, and return the operation that acts.

    Args:
        approval_id: The approval's ``id``.
        actor_id: The actor who proposed it.
        params: A text for each ``{{param:name}}`` in its steps.
        idempotency_key: A later call with this actor and key gets the same operation, and takes no
            use.

    Raises:
        ApprovalRequired: It is not approved, has expired, was revoked, or has no use left.
        InvalidInput: It is no standing approval, or ``params`` do not fit its steps or choices.
        NotAuthorized: It is another actor's, or the key belongs to another request.
    """
    operation = approvals.invoke(
        parse_uuid("approval_id", approval_id),
        actor_id=check_text("actor_id", actor_id, max_length=MAX_ID_LENGTH),
        params={} if params is None else params,
        key=idempotency_key,
    )
    dispatch_on_commit(actor_id)
    return operation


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
    login: str | None = None,
    capture: Iterable[str] = (),
    **terms: Any,
) -> Request:
    """Check a proposal's arguments, and return the request of its preview."""
    page = Request.parse(
        kind="inspect", url=url, budget=budget, wait_for=wait_for, login=login, capture=capture
    )
    if not (captures := {*page.capture, "screenshot"}) <= {"download", "screenshot"}:
        raise InvalidInput('A proposal can capture only "download". It always has screenshots.')
    steps = parse_actions(actions)
    flow = Flow.parse(steps, **terms)
    check_placement(steps, url, wait_for, flow.confirmed_by, flow.total or None)
    request = replace(
        page, kind="preview", actions=steps, flow=flow, capture=tuple(sorted(captures))
    )
    request.check_steps(request.full_budget(conf.budget))
    return request


def _decide(approval_id: UUID | str, decision: Decision, by: Any) -> Approval:
    if not (getattr(by, "is_active", False) and by.has_perm(PERMISSION)):
        raise NotAuthorized(f"by must be an active user with the permission {PERMISSION}.")
    name = str(by.get_username())[:MAX_ID_LENGTH]
    return approvals.decide(parse_uuid("approval_id", approval_id), decision, by=name)
