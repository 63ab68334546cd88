import json
from dataclasses import replace
from datetime import timedelta

import pytest
from django.contrib.auth.models import AnonymousUser, Permission, User
from django.db import transaction
from django.utils import timezone

from django_browser_ops import Action, approve, cancel, reject, rerun, revoke
from django_browser_ops.backends import FakeBackend
from django_browser_ops.errors import ApprovalRequired, InvalidInput, NotAuthorized, ProviderError
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.reserve import reserve
from django_browser_ops.lifecycle.retention import prune
from django_browser_ops.models import Approval, Operation
from django_browser_ops.signals import approval_requested
from tests.support.operations import ACTOR, at_once, deliver, elsewhere, reserved, run_out, stored
from tests.support.proposals import (
    ACTIONS,
    FORM,
    URL,
    current,
    expire,
    outcomes,
    performed,
    previewed,
    proposed,
)


@pytest.fixture(autouse=True)
def shop(transactional_db, use_context):
    use_context(backend=(backend := FakeBackend({URL: FORM})))
    return backend


@pytest.fixture
def requested():
    def receiver(approval, **kwargs):
        seen.append((approval.pk, len(approval.targets)))

    seen = []
    approval_requested.connect(receiver)
    yield seen
    approval_requested.disconnect(receiver)


def test_approved_actions_happen_once_however_often_the_job_comes(shop, admin_user):
    approval = previewed()
    assert shop.actions == []
    operation = approve(approval.pk, by=admin_user)
    at_once(4, lambda _: deliver(operation))
    assert deliver(operation) == "terminal"
    assert [action.method for action in shop.actions] == ["fill", "click"]
    assert outcomes(stored(operation).result) == ["done", "done"]


@pytest.mark.parametrize("decisions", [[approve] * 6, [approve, reject] * 3])
def test_of_simultaneous_decisions_one_counts(admin_user, decisions):
    approval = previewed()

    def decide(index):
        try:
            return decisions[index](approval.pk, by=admin_user)
        except ApprovalRequired:
            return None

    assert len(list(filter(None, at_once(6, decide)))) == 1
    acts = Operation.objects.filter(kind="act").count()
    assert acts == (current(approval).state == "approved")


@pytest.mark.parametrize("decide", [approve, reject, revoke])
def test_a_decision_needs_an_active_user_with_the_permission(decide):
    approval = previewed()
    staff = User.objects.create_user("staff", is_staff=True)
    gone = User.objects.create_user("gone", is_superuser=True, is_active=False)
    for user in (staff, gone, AnonymousUser(), None, "admin"):
        with pytest.raises(NotAuthorized, match="review_approval"):
            decide(approval.pk, by=user)
    staff.user_permissions.add(Permission.objects.get(codename="review_approval"))
    decide(approval.pk, by=User.objects.get(pk=staff.pk))
    assert current(approval).decided_by == "staff"


def test_nothing_is_approved_unseen_or_late(admin_user):
    failed, late = previewed(actions=[Action("click", "#absent")]), previewed()
    expire(late)
    for approval, why in ((proposed(), "not ready"), (failed, "failed"), (late, "expired")):
        with pytest.raises(ApprovalRequired, match=why):
            approve(approval.pk, by=admin_user)
    assert not Operation.objects.filter(kind="act").exists()


@pytest.fixture(params=["expired", "revoked"])
def withdraw(request, admin_user):
    return expire if request.param == "expired" else lambda each: revoke(each.pk, by=admin_user)


def test_a_withdrawn_approval_opens_no_session(shop, admin_user, withdraw):
    operation = approve((approval := previewed()).pk, by=admin_user)
    withdraw(approval)
    shop.calls.clear()
    result = performed(operation)
    assert (result.error.code, outcomes(result)) == ("APPROVAL_REQUIRED", ["not_dispatched"] * 2)
    assert shop.calls == []


@pytest.mark.parametrize("method", ["start", "navigate"])
def test_an_action_that_gets_no_page_still_lists_its_steps(shop, admin_user, method):
    def fail():
        raise ProviderError("It is down.")

    operation = approve(previewed().pk, by=admin_user)
    shop.before[method] = fail
    result = performed(operation)
    assert (result.error.code, outcomes(result)) == ("PROVIDER_ERROR", ["not_dispatched"] * 2)


def test_an_action_that_gets_no_context_still_lists_its_steps(configure, admin_user):
    operation = approve(previewed().pk, by=admin_user)
    configure(CONTEXT_FACTORY="builtins.int")
    result = performed(operation)
    assert (result.error.code, outcomes(result)) == ("PROVIDER_ERROR", ["not_dispatched"] * 2)


def test_withdrawing_between_steps_stops_the_next(shop, admin_user, withdraw):
    operation = approve((approval := previewed()).pk, by=admin_user)
    shop.before["act"] = lambda: elsewhere(lambda: withdraw(approval))
    result = performed(operation)
    assert (result.error.code, outcomes(result)) == (
        "APPROVAL_REQUIRED",
        ["done", "not_dispatched"],
    )
    assert (len(shop.actions), stored(operation).steps_dispatched) == (1, 1)


def test_the_approver_stays_on_record_after_a_revocation(admin_user):
    operation = approve((approval := previewed()).pk, by=admin_user)
    revoke(approval.pk, by=User.objects.create_superuser("second"))
    assert operation.events.first().cause == "Approved by admin"


def test_a_used_approval_cannot_be_revoked_even_once_its_operation_is_deleted(admin_user):
    deliver(operation := approve((approval := previewed()).pk, by=admin_user))
    with pytest.raises(ApprovalRequired, match="too late"):
        revoke(approval.pk, by=admin_user)
    operation.delete()
    with pytest.raises(ApprovalRequired, match="too late"):
        revoke(approval.pk, by=admin_user)


@pytest.mark.parametrize("row", ["operation", "preview", "both"])
@pytest.mark.parametrize(
    "change",
    [{"actor_id": "user:2"}, {"run_id": "run:2"}, {"url": URL + "?x"}, {"actions": (ACTIONS[1],)}],
    ids=lambda change: next(iter(change)),
)
def test_changing_rows_does_not_move_an_approval(shop, admin_user, row, change):
    approval = previewed()
    operation = approve(approval.pk, by=admin_user)
    both = [operation, approval.preview]
    for changed in {"operation": both[:1], "preview": both[1:], "both": both}[row]:
        fields = change
        if change.keys() & {"url", "actions"}:
            request = replace(changed.request, **change)
            fields = {"request_json": json.dumps(request.to_dict())}
            fields |= {"request_digest": request.digest, "url": request.url}
        Operation.objects.filter(pk=changed.pk).update(**fields)
    shop.calls.clear()
    assert performed(stored(operation)).error.code in ("APPROVAL_REQUIRED", "NOT_AUTHORIZED")
    assert shop.calls == []


def test_there_is_no_other_way_to_act(shop, admin_user):
    approval = previewed()
    operation = approve(approval.pk, by=admin_user)
    for kind in ("act", "preview"):
        with pytest.raises(InvalidInput, match="kind"):
            reserved(kind=kind)
    for first in (operation, approval.preview):
        with pytest.raises(InvalidInput, match="Propose it anew"):
            rerun(first.pk, actor_id=ACTOR)
    twin = reserve(operation.request, actor_id=ACTOR, run_id="run:1")
    assert performed(twin).error.code == "APPROVAL_REQUIRED"
    assert shop.actions == []


def test_a_key_names_one_proposal(admin_user):
    [pk] = set(at_once(4, lambda _: proposed(idempotency_key="k").pk))
    deliver(Approval.objects.get().preview)
    operation = approve(pk, by=admin_user)
    assert proposed(idempotency_key="k").operation == operation
    with pytest.raises(NotAuthorized, match="different request"):
        proposed(idempotency_key="k", actions=ACTIONS[1:])
    Approval.objects.all().delete()
    with pytest.raises(NotAuthorized, match="deleted"):
        proposed(idempotency_key="k")
    assert not Approval.objects.exists()


def test_a_rollback_undoes_a_proposal_and_a_decision(admin_user):
    approval = previewed()
    with transaction.atomic():
        proposed()
        approve(approval.pk, by=admin_user)
        transaction.set_rollback(True)
    assert (Approval.objects.get().state, Operation.objects.get()) == ("pending", approval.preview)


def test_a_person_is_called_only_for_what_can_be_approved(requested, admin_user):
    previewed(actions=[Action("click", "#absent")])
    reject((rejected := proposed()).pk, by=admin_user)
    expire(late := proposed())
    ready = proposed()
    assert requested == []
    for approval in (rejected, late, ready):
        deliver(approval.preview)
    assert requested == [(ready.pk, 2)]


def test_the_intent_is_committed_before_each_dispatch(shop, admin_user):
    operation, seen = approve(previewed().pk, by=admin_user), []
    shop.before["act"] = lambda: seen.append(elsewhere(lambda: stored(operation)))
    deliver(operation)
    assert [(row.steps_dispatched, row.steps_done) for row in seen] == [(1, 0), (2, 1)]


@pytest.mark.parametrize("loss", ["lease", "cancel"])
@pytest.mark.parametrize(
    ("step", "expected"), [(1, ["unknown", "not_dispatched"]), (2, ["done", "unknown"])]
)
def test_a_lost_workers_result_lists_what_is_known(shop, admin_user, loss, step, expected):
    def lose():
        if loss == "cancel":
            return cancel(operation.pk, actor_id=ACTOR)
        run_out(operation)
        return fencing.expire(operation.pk)

    operation = approve(previewed().pk, by=admin_user)
    shop.before["act"] = lambda: len(shop.actions) == step and elsewhere(lose)
    deliver(operation)
    result = performed(operation)
    assert (result.status, outcomes(result), len(shop.actions)) == ("unknown", expected, step)


def test_pruning_keeps_what_an_open_approval_needs(admin_user):
    pending, approved, used, late, rejected = (previewed() for _ in range(5))
    deliver(approve(used.pk, by=admin_user))
    expire(late)
    reject(rejected.pk, by=admin_user)
    waiting = approve(approved.pk, by=admin_user)
    assert prune(timedelta(0)) == 4
    assert set(Approval.objects.all()) == {pending, approved}
    assert performed(waiting).status == "ok"
    assert performed(approve(pending.pk, by=admin_user)).status == "ok"


def test_a_username_need_not_be_text(admin_user, monkeypatch):
    monkeypatch.setattr(User, "USERNAME_FIELD", "id")
    assert reject(previewed().pk, by=admin_user).decided_by == str(admin_user.pk)


@pytest.mark.parametrize("use_tz", [True, False])
@pytest.mark.parametrize("zone", ["Asia/Kolkata", "Pacific/Honolulu"])
def test_the_expiry_is_in_the_time_of_the_site(settings, use_tz, zone):
    settings.USE_TZ, settings.TIME_ZONE = use_tz, zone
    approval = proposed()
    hour, margin = timedelta(hours=1), timedelta(minutes=10)
    assert abs(approval.expires_at - approval.created_at - hour) < margin
    assert not approval.has_expired()
    due = timezone.now() + hour
    assert Approval.objects.filter(expires_at__range=(due - margin, due + margin)).exists()
