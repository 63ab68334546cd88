from datetime import timedelta
from itertools import pairwise

import pytest
from django.utils import timezone

from django_browser_ops import SourcePolicy, cancel, run
from django_browser_ops.delivery import outbox, webhooks
from django_browser_ops.delivery.courier import Courier
from django_browser_ops.models import Delivery
from tests.delivery.receivers import SECRET, asked, posts, verified
from tests.support.site import Site


def test_a_failure_is_retried_under_one_id_for_a_day(site, page, monkeypatch, caplog):
    asked(page, run, notify=site.serve("/s3cret-token", "/s3cret-token is down", status=500))
    assert Courier().deliver_waiting() == 0
    times = []
    monkeypatch.setattr(outbox, "database_now", lambda: times[-1])
    monkeypatch.setattr("django_browser_ops.delivery.courier.database_now", lambda: times[-1])
    while (delivery := Delivery.objects.get()).due_at:
        times.append(delivery.due_at)
        assert Courier().deliver_waiting() == 1
    pauses = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
    assert (pauses[:3], max(pauses)) == ([10, 20, 40], 3600)
    assert times[-1] - delivery.created_at >= timedelta(days=1)
    assert (delivery.state, delivery.error) == ("failed", "The receiver answered 500.")
    assert len(verified(site)) == delivery.attempts
    assert {each.headers["webhook-id"] for each in posts(site)} == {str(delivery.pk)}
    assert "answered 500" in caplog.text
    assert "s3cret" not in caplog.text


@pytest.mark.parametrize("status", [302, 307])
def test_no_redirect_is_followed(site, page, hook, status):
    asked(page, run, notify=site.serve("/moved", status=status, headers={"Location": hook}))
    assert site.hits("/hook/s3cret-token") == 0
    assert "redirect is never followed" in Delivery.objects.get(state="pending").error


def test_a_receiver_may_ask_for_a_pause_or_an_end(site, page):
    busy = site.serve("/busy", status=429, headers={"Retry-After": 600})
    asked(page, run, notify=[busy, gone := site.serve("/gone", status=410)])
    assert Delivery.objects.get(address=busy).due_at > timezone.now() + timedelta(seconds=300)
    assert Delivery.objects.get(address=gone).state == "failed"


def test_the_actors_policy_holds_for_a_webhook(site, page, use_context):
    policy = SourcePolicy(allowed_networks=["127.0.0.1"], ports=[site.port])
    use_context(source_policy=policy, webhook_secret=SECRET)
    with Site() as forbidden:
        asked(page, run, notify=forbidden.url("/s3cret-token"))
        assert forbidden.connections == 0
    error = Delivery.objects.get(state="failed").error
    assert "its port is not listed" in error
    assert "s3cret" not in error


def test_nothing_is_sent_unsigned(site, page, hook, configure):
    cancel(asked(page, notify=hook).pk, actor_id="user:1")
    configure(WEBHOOK_SECRET=None)
    Courier().deliver_waiting()
    assert not posts(site)
    assert "must be signed" in Delivery.objects.get(state="failed").error


def test_a_silent_receiver_is_given_up_and_tried_later(site, page, monkeypatch):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 0.2)
    asked(page, run, notify=site.hang("/silent"))
    assert "no answer within" in Delivery.objects.get(state="pending").error


def test_a_receiver_that_hangs_up_is_tried_later(site, page):
    asked(page, run, notify=site.serve("/rude", lambda handler: None))
    assert Delivery.objects.get(state="pending").error == "The receiver's answer broke off."
