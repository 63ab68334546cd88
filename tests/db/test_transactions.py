import contextlib

import pytest
from django.db import connection, transaction

from django_browser_ops import api, cancel
from django_browser_ops.db.transactions import (
    DATABASE_TROUBLE,
    drop_connection,
    lock,
    short_transaction,
)
from django_browser_ops.errors import NotAuthorized
from django_browser_ops.models import Event, Operation
from tests.support.operations import ACTOR, deliver, elsewhere, reserved, stored
from tests.support.waiting import until

pytestmark = pytest.mark.usefixtures("transactional_db")


@pytest.fixture
def dispatched(monkeypatch):
    actors = []
    monkeypatch.setattr("django_browser_ops.runner.dispatch.dispatch", actors.append)
    return actors


@contextlib.contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def test_outside_a_transaction_an_operation_is_dispatched_at_once(dispatched):
    reserved()
    assert dispatched == [ACTOR]


def test_nobody_learns_of_an_operation_before_the_outermost_commit(dispatched, fake):
    with transaction.atomic():
        with transaction.atomic():
            operation = reserved()
        assert dispatched == []
        assert elsewhere(lambda: deliver(operation)) == "missing"
    assert dispatched == [ACTOR]
    assert deliver(operation) == "closed"


def test_a_rolled_back_transaction_runs_nothing(dispatched, fake):
    with rolled_back(), transaction.atomic():
        operation = reserved()
    assert deliver(operation) == "missing"
    assert (dispatched, fake.calls, Event.objects.count()) == ([], [], 0)


def test_a_rolled_back_savepoint_takes_only_its_own_operation(dispatched):
    with transaction.atomic():
        kept = reserved()
        with rolled_back():
            reserved(actor_id="user:2")
    assert (Operation.objects.get(), dispatched) == (kept, [ACTOR])


def test_a_rollback_frees_the_key():
    with rolled_back():
        reserved(idempotency_key="k")
    assert reserved(idempotency_key="k", run_id="run:2").run_id == "run:2"


def test_a_taken_key_does_not_break_the_callers_transaction():
    first = reserved(idempotency_key="k")
    with transaction.atomic():
        assert reserved(idempotency_key="k") == first
        with pytest.raises(NotAuthorized):
            reserved(idempotency_key="k", run_id="run:2")
        second = reserved()
    assert set(Operation.objects.all()) == {first, second}


def test_a_rolled_back_cancel_leaves_the_operation_to_run(fake):
    operation = reserved()
    with rolled_back():
        cancel(operation.pk, actor_id=ACTOR)
    assert deliver(operation) == "closed"
    assert stored(operation).result.status == "ok"


def test_waiting_for_a_rolled_back_operation_says_so():
    with rolled_back():
        operation = reserved()
    with pytest.raises(Operation.DoesNotExist, match="rolled back"):
        operation.wait()


def test_no_transaction_is_open_across_a_browser_call(fake):
    autocommit = []
    methods = ("start", "navigate", "read", "observe", "end_session")
    fake.before = dict.fromkeys(methods, lambda: autocommit.append(connection.get_autocommit()))
    deliver(reserved())
    assert autocommit == [True] * len(fake.calls)
    assert set(fake.calls) == set(methods)


@pytest.mark.postgresql
@pytest.mark.parametrize("call", [cancel, api.rerun])
def test_a_call_that_leaves_an_operation_as_it_is_does_not_stall_its_worker(fake, call):
    operation, unlocked = reserved(), []

    def try_to_lock():
        with transaction.atomic():
            return lock(Operation.objects.filter(pk=operation.pk), skip_locked=True)

    def call_in_a_request():
        with transaction.atomic():
            call(operation.pk, actor_id=ACTOR)
            unlocked.append(elsewhere(try_to_lock))

    fake.before["end_session"] = call_in_a_request
    deliver(operation)
    assert unlocked == [operation]


class Replica:
    def db_for_read(self, model, **hints):
        return "a replica that must not be asked"


def test_reads_go_to_the_primary(fake, settings):
    settings.DATABASE_ROUTERS = [Replica()]
    operation = reserved(idempotency_key="k")
    assert deliver(reserved(idempotency_key="k")) == "closed"
    assert operation.wait().status == "ok"
    assert cancel(api.rerun(operation.pk, actor_id=ACTOR).pk, actor_id=ACTOR).state == "cancelled"
    assert api.reconcile(operation.pk).state == "closed"


@pytest.mark.postgresql
def test_a_transaction_that_idles_is_ended_and_counts_as_trouble(transactional_db, configure):
    def is_connected(pid):
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_stat_activity WHERE pid = %s", [pid])
            return cursor.fetchone()

    def freeze():
        with short_transaction():
            pid = connection.connection.info.backend_pid
            until(lambda: not elsewhere(lambda: is_connected(pid)))
            Operation.objects.exists()

    configure(LEASE_SECONDS=1)
    with pytest.raises(DATABASE_TROUBLE):
        freeze()
    drop_connection()
    assert not Operation.objects.exists()
