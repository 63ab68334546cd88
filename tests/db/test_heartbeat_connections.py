import threading

import pytest
from django.db import connection
from django.db.backends.signals import connection_created

from django_browser_ops.db import heartbeat_connections
from django_browser_ops.db.heartbeat_connections import heartbeat_pool
from django_browser_ops.lifecycle import heartbeat
from django_browser_ops.lifecycle.lease import Lease
from tests.support.operations import deliver, reserved, stored
from tests.support.waiting import until


@pytest.fixture
def opened(transactional_db):
    """The connections that other threads make."""

    def record(connection, **kwargs):
        opened.append(connection)

    opened = []
    connection.ensure_connection()
    connection_created.connect(record)
    yield opened
    connection_created.disconnect(record)


@pytest.fixture
def perform_slowly(fake, monkeypatch):
    """Perform an operation that lasts until its heartbeat has asked the database."""
    answers, is_held = [], Lease.is_held

    def watched(lease):
        answers.append(is_held(lease))
        return answers[-1]

    def perform_slowly():
        answers.clear()
        deliver(operation := reserved())
        assert stored(operation).outcome == "ok"
        until(lambda: all(each.name != "heartbeat" for each in threading.enumerate()))

    monkeypatch.setattr(Lease, "is_held", watched)
    monkeypatch.setattr(heartbeat, "FENCE_CHECK_SECONDS", 0.01)
    fake.before["navigate"] = lambda: until(lambda: answers)
    return perform_slowly


def are_open(opened):
    return [each.connection is not None for each in opened]


def test_a_workers_heartbeats_share_a_connection_until_it_stops(opened, perform_slowly):
    with heartbeat_pool.enabled():
        for _ in range(3):
            perform_slowly()
        assert are_open(opened) == [True]
    assert are_open(opened) == [False]


def test_outside_a_worker_no_connection_is_left_open(opened, perform_slowly):
    perform_slowly()
    assert are_open(opened) == [False]


def test_a_connection_that_idled_long_is_replaced(opened, perform_slowly, monkeypatch):
    monkeypatch.setattr(heartbeat_connections, "MAX_IDLE_SECONDS", 0)
    with heartbeat_pool.enabled():
        perform_slowly()
        perform_slowly()
        assert are_open(opened) == [False, True]


@pytest.mark.postgresql
def test_a_connection_that_died_is_replaced(opened, perform_slowly):
    with heartbeat_pool.enabled():
        perform_slowly()
        with connection.cursor() as cursor:
            pid = opened[0].connection.info.backend_pid
            cursor.execute("SELECT pg_terminate_backend(%s, 30000)", [pid])
        perform_slowly()
        assert len(opened) == 2
