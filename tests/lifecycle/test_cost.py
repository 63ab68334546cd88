"""What one operation asks of the database."""

import threading
from collections import Counter
from contextlib import contextmanager

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from django_browser_ops.runner.attempt import perform_leased
from django_browser_ops.worker.database import DatabaseSource
from tests.support.operations import deliver, reserved


@contextmanager
def statements():
    """Count by first word, leaving out BEGIN and the timeouts that PostgreSQL is then given."""
    counts = Counter()
    with CaptureQueriesContext(connection) as queries:
        yield counts
    sql = [each["sql"] for each in queries]
    counts.update(each.split()[0] for each in sql if not each.startswith("SELECT set_config"))
    del counts["BEGIN"]


@pytest.fixture
def known_actor(transactional_db, fake):
    deliver(reserved())


def test_enqueue_is_one_transaction(known_actor):
    with statements() as counts:
        reserved()
    assert counts == {"INSERT": 2, "SELECT": 1, "COMMIT": 1}


def test_a_worker_makes_one_transaction_for_each_transition(known_actor):
    reserved()
    with statements() as counts:
        perform_leased(DatabaseSource(threading.Event())._take())
    # One more update names the host's backend. The actor's lock is an update on SQLite.
    if connection.vendor == "postgresql":  # A transition with its event is one statement.
        assert counts == {"SELECT": 5 + 1, "WITH": 4, "UPDATE": 1, "INSERT": 1, "COMMIT": 2}
    else:
        assert counts == {"SELECT": 5, "UPDATE": 4 + 1 + 1, "INSERT": 4 + 1, "COMMIT": 4}


def test_an_idle_worker_asks_one_question_at_each_look(known_actor):
    with statements() as counts:
        assert DatabaseSource(threading.Event())._take() is None
    assert counts == {"SELECT": 1}


def test_waiting_loads_the_row_and_the_result_once(known_actor):
    deliver(operation := reserved())
    with statements() as counts:
        operation.wait()
    assert counts == {"SELECT": 3}
