import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from django_browser_ops import cancel
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.lifecycle import backlog_limit
from django_browser_ops.models import Operation
from tests.support.operations import ACTOR, elsewhere, reserved


@pytest.fixture(autouse=True)
def long_backlog(transactional_db, configure, monkeypatch):
    """Two operations wait, which counts as a long backlog, and six may."""
    monkeypatch.setattr(backlog_limit, "LONG_BACKLOG", 2)
    monkeypatch.setattr(backlog_limit, "_rooms", {})
    configure(MAX_BACKLOG=6)
    return reserved(), reserved()


def counts_in(reservations):
    with CaptureQueriesContext(connection) as queries:
        for _ in range(reservations):
            reserved()
    return sum("COUNT(" in each["sql"] for each in queries)


def assert_full_at(size):
    with pytest.raises(BudgetExhausted, match="MAX_BACKLOG"):
        reserved()
    assert Operation.objects.filter(state="reserved").count() == size


def test_a_long_backlog_is_not_counted_until_it_may_be_full():
    assert counts_in(4) == 0
    assert_full_at(6)


def test_a_count_is_trusted_for_a_limited_number_of_events(configure, monkeypatch):
    monkeypatch.setattr(backlog_limit, "RECOUNT_AFTER_EVENTS", 2)
    configure(MAX_BACKLOG=100)
    assert counts_in(6) == 2


def test_what_another_process_reserved_counts(monkeypatch):
    with monkeypatch.context() as another_process:
        another_process.setattr(backlog_limit, "_rooms", {})
        elsewhere(lambda: [reserved() for _ in range(4)])
    assert_full_at(6)


def test_a_lowered_limit_holds_at_once(configure):
    configure(MAX_BACKLOG=2)
    assert_full_at(2)


def test_the_limit_holds_within_one_transaction_and_after_its_rollback():
    with transaction.atomic():
        counts_in(4)
        assert_full_at(6)
        transaction.set_rollback(True)
    counts_in(4)
    assert_full_at(6)


def test_an_operation_that_leaves_a_full_backlog_makes_room(long_backlog):
    counts_in(4)
    cancel(long_backlog[0].pk, actor_id=ACTOR)
    reserved()
    assert_full_at(6)
