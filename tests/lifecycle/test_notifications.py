from functools import partial

import pytest
from django.db import OperationalError, transaction
from django.db.models import QuerySet

from django_browser_ops import cancel, run
from django_browser_ops.errors import NavigationFailed
from tests.support.operations import (
    ACTOR,
    REQUEST,
    deliver,
    elsewhere,
    receiving,
    reserved,
    run_out,
    stored,
)

pytestmark = pytest.mark.usefixtures("transactional_db")


@pytest.fixture
def heard():
    """For each signal, the outcome that another connection could read at that moment."""
    outcomes = []

    def receiver(operation, **kwargs):
        result = elsewhere(lambda: stored(operation).result)
        outcomes.append(result == operation.result and (operation.error_code or result.status))

    with receiving(receiver):
        yield outcomes


def fail(**kwargs):
    raise RuntimeError("The receiver is broken.")


async def fail_asynchronously(**kwargs):
    fail()


def test_the_signal_follows_the_commit_of_the_result(fake, heard):
    operation = reserved()
    assert heard == []
    deliver(operation)
    deliver(operation)
    assert heard == ["ok"]
    assert stored(operation).signal_due_at is None


def test_a_failure_is_signalled(fake, heard):
    fake.before["navigate"] = NavigationFailed("No route.")
    run(**REQUEST)
    assert heard == ["NAVIGATION_FAILED"]


def test_a_result_is_signalled_though_closure_is_unconfirmed(fake, heard):
    fake.confirms_closure = False
    assert deliver(reserved()) == "cleanup_pending"
    assert heard == ["ok"]


def test_a_cancel_is_signalled_when_its_transaction_commits(heard):
    operation = reserved()
    with transaction.atomic():
        cancel(operation.pk, actor_id=ACTOR)
        assert heard == []
    assert heard == ["CANCELLED"]


def test_a_cancelled_worker_does_not_notify_again(fake, heard):
    operation = reserved()
    fake.before["navigate"] = lambda: cancel(operation.pk, actor_id=ACTOR)
    deliver(operation)
    assert heard == ["CANCELLED"]


def test_a_worker_that_lost_its_lease_signals_the_unknown_result(fake, heard):
    operation = reserved()
    fake.before["navigate"] = lambda: run_out(operation)
    deliver(operation)
    assert heard == ["SESSION_UNKNOWN"]


@pytest.mark.parametrize("receiver", [fail, fail_asynchronously, partial(fail)])
def test_a_failing_receiver_changes_nothing(fake, heard, caplog, receiver):
    performed, cancelled = reserved(), reserved()
    with receiving(receiver):
        assert deliver(performed) == "closed"
        assert cancel(cancelled.pk, actor_id=ACTOR).state == "cancelled"
    assert heard == ["ok", "CANCELLED"]
    assert stored(performed).signal_due_at is None
    assert "The receiver is broken." in caplog.text


def test_a_failing_receiver_does_not_silence_the_next(fake):
    heard = []
    with receiving(fail), receiving(lambda operation, **kwargs: heard.append(operation.pk)):
        result = run(**REQUEST)
    assert heard == [result.operation_id]


def test_a_signal_that_cannot_be_sent_is_owed_and_does_not_fail_the_commit(heard, monkeypatch):
    def away(self):
        raise OperationalError

    operation = reserved()
    with transaction.atomic():
        cancel(operation.pk, actor_id=ACTOR)
        monkeypatch.setattr(QuerySet, "first", away)
    assert heard == []
    assert stored(operation).signal_due_at is not None
