"""Revoking an action that is under way says which steps have run."""

import pytest
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.urls import reverse

from django_browser_ops import approve, invoke, revoke
from django_browser_ops.agents import replies
from django_browser_ops.backends import FakeBackend
from django_browser_ops.db.transactions import from_now
from django_browser_ops.models import Operation
from tests.admin.pages import text
from tests.support.operations import ACTOR, elsewhere
from tests.support.proposals import FORM, URL, current, outcomes, performed, previewed

AFTER_ONE = "Step 1 of 2 had already run when the approval was revoked. No later step is taken."
AFTER_BOTH = (
    "Steps 1 and 2 of 2 had already run when the approval was revoked. Nothing was stopped."
)


@pytest.fixture
def during_step(transactional_db, use_context, admin_user):
    """Carry out an approval, and call a function with it while one of its steps is under way."""

    def during_step(step, interrupt):
        use_context(backend=(shop := FakeBackend({URL: FORM})))
        operation = approve((approval := previewed()).pk, by=admin_user)
        seen = []

        def before_acting():
            if len(shop.actions) == step:
                elsewhere(lambda: seen.append(interrupt(approval)))

        shop.before["act"] = before_acting
        result = performed(operation)
        return current(approval), result, seen[0]

    return during_step


def admin_url(name, approval):
    return reverse(f"admin:django_browser_ops_approval_{name}", args=[approval.pk])


def test_before_the_first_step_there_is_nothing_to_say(transactional_db, use_context, admin_user):
    use_context(backend=FakeBackend({URL: FORM}))
    operation = approve((approval := previewed()).pk, by=admin_user)
    assert revoke(approval.pk, by=admin_user).late_revocation == ""
    operation.delete()
    assert replies.proposal(current(approval))["status"] == "revoked"


def test_the_caller_and_the_result_say_which_steps_ran(during_step, admin_user):
    _, result, revoked = during_step(1, lambda each: revoke(each.pk, by=admin_user))
    assert (revoked.steps_before_revocation, revoked.late_revocation) == (1, AFTER_ONE)
    assert (result.error.message, outcomes(result)) == (AFTER_ONE, ["done", "not_dispatched"])


def test_staff_are_told_that_the_order_was_under_way(during_step, admin_client):
    def press_revoke(approval):
        return text(admin_client.post(admin_url("revoke", approval), follow=True))

    approval, result, shown = during_step(2, press_revoke)
    assert f"Revoked too late, on shop.test/: {AFTER_BOTH}" in shown
    assert result.status == "ok"
    assert "revoked after step 2" in text(admin_client.get(admin_url("change", approval)))


def test_a_model_is_told_while_the_step_is_still_under_way(during_step, admin_user):
    *_, reply = during_step(2, lambda each: replies.proposal(revoke(each.pk, by=admin_user)))
    assert (reply["status"], reply["revocation"]) == ("revoked", AFTER_BOTH)


def test_it_is_still_said_once_the_action_is_deleted(during_step, admin_user, admin_client):
    approval, *_ = during_step(1, lambda each: revoke(each.pk, by=admin_user))
    approval.operation.delete()
    reply = replies.proposal(current(approval))
    assert (reply["status"], reply["revocation"]) == ("unknown", AFTER_ONE)
    assert AFTER_ONE in text(admin_client.get(admin_url("change", approval)))


def test_a_standing_approval_names_the_uses_that_ran_or_had_just_run(
    transactional_db, use_context, admin_user, admin_client
):
    use_context(backend=(shop := FakeBackend({URL: FORM})))
    approve((approval := previewed(uses=4)).pk, by=admin_user)
    old, recent, running, _ = (invoke(approval.pk, actor_id=ACTOR) for _ in range(4))
    performed(old), performed(recent)
    Operation.objects.filter(pk=old.pk).update(finished_at=from_now(-3600))
    shop.before["act"] = lambda: elsewhere(lambda: revoke(approval.pk, by=admin_user))
    assert outcomes(performed(running)) == ["done", "not_dispatched"]

    late = f"Use 2: {AFTER_BOTH} Use 3: {AFTER_ONE}".replace("Nothing was", "That use was not")
    assert current(approval).late_revocation == late
    shown = text(admin_client.get(admin_url("change", approval)))
    assert late in shown
    assert "revoked too late for use 2, 3" in shown


def test_upgrading_fills_in_earlier_revocations(during_step, admin_user):
    approval, *_ = during_step(1, lambda each: revoke(each.pk, by=admin_user))
    MigrationExecutor(connection).migrate([("django_browser_ops", "0001_initial")])
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    assert current(approval).late_revocation == AFTER_ONE
