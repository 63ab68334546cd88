"""Advice names the true cause, and only buttons that the page has."""

import pytest
from django.urls import reverse

from django_browser_ops import approve
from django_browser_ops.admin.explanations import advice_for
from django_browser_ops.backends import FakeBackend, FakePage
from django_browser_ops.db.transactions import from_now
from django_browser_ops.lifecycle import fencing
from django_browser_ops.models import Operation, Presence
from tests.admin.pages import finished, text, unknown, url
from tests.support.operations import reserved
from tests.support.proposals import FORM, URL, previewed


@pytest.fixture(autouse=True)
def shop(use_context):
    pages = {f"{URL}{status}": FakePage(status=status) for status in (402, 503)}
    use_context(backend=FakeBackend({URL: FORM} | pages))


def test_each_status_has_its_own_advice():
    statuses = (None, 401, 402, 403, 404, 410, 429, 500)
    assert len({advice_for("HTTP_ERROR", status) for status in statuses}) == len(statuses)
    assert advice_for("HTTP_ERROR", 418) == advice_for("HTTP_ERROR")
    assert advice_for("no_such_code") == ""


def test_an_operation_and_an_approval_advise_on_the_status(admin_client):
    approval = previewed(url=f"{URL}402")
    page = reverse("admin:django_browser_ops_approval_change", args=[approval.pk])
    for address in (page, url("change", approval.preview_id)):
        assert "The site wants payment" in text(admin_client.get(address))


def test_an_unknown_login_is_not_blamed_on_the_policy(admin_client):
    shown = text(admin_client.get(url("change", finished(login="nobody").pk)))
    assert "Correct the name" in shown
    assert "policy" not in shown + advice_for("NOT_AUTHORIZED")


@pytest.mark.parametrize(
    ("make", "verb", "button"),
    [
        (lambda: finished(url=f"{URL}503"), "rerun", "“Run again”"),
        (unknown, "reconcile", "“Reconcile”"),
        (unknown, "confirm_closed", "“Confirm closed”"),
    ],
)
def test_a_button_is_named_only_to_those_who_have_it(staff, make, verb, button):
    page = url("change", make().pk)
    assert button in text(staff("view", verb).get(page))
    assert button not in text(staff("view").get(page))


def test_a_lost_action_is_not_to_be_run_again_nor_its_approval_reconciled(admin_client, admin_user):
    action = approve((approval := previewed()).pk, by=admin_user)
    Operation.objects.filter(pk=action.pk).update(state="active", lease_expires_at=from_now(-60))
    page = reverse("admin:django_browser_ops_approval_change", args=[approval.pk])
    shown = text(admin_client.get(page))
    assert "gone silent" in shown
    assert "Reconcile" not in shown

    fencing.expire(action.pk)
    shown = text(admin_client.get(url("change", action.pk)))
    assert "Look on the site itself" in shown
    assert "Run again" not in shown


def test_an_operation_that_waits_for_a_slot_says_if_no_worker_is_alive(admin_client):
    unknown()
    Operation.objects.filter(pk=(waiting := reserved()).pk).update(max_concurrent=1)
    shown = text(admin_client.get(url("change", waiting.pk)))
    assert "waits for a slot" in shown
    assert "no worker is alive" in shown
    Presence.objects.create(name="host:1", concurrency=4, expires_at=from_now(600))
    assert "no worker is alive" not in text(admin_client.get(url("change", waiting.pk)))
