"""After a quick job, a thread of a queue's worker takes work straight from the database."""

import threading

import pytest
from django.core.management import call_command

from django_browser_ops.models import Operation
from django_browser_ops.worker import queue as queue_module
from django_browser_ops.worker.database import DatabaseSource
from django_browser_ops.worker.queue import ThreadWorker
from tests.support.operations import deliver, history, reserved

pytestmark = pytest.mark.usefixtures("transactional_db", "fake")


@pytest.fixture(autouse=True)
def everything_is_quick(monkeypatch):
    monkeypatch.setattr(queue_module, "QUICK_SECONDS", 60)
    monkeypatch.setattr(queue_module, "STREAK_SECONDS", 60)


def closed_by_one_job(queue, stopping=None):
    for _ in range(3):
        reserved()
    stopping = stopping or threading.Event()
    ThreadWorker(queue, DatabaseSource(stopping), stopping).work(max_jobs=1)
    return Operation.objects.filter(state="closed").count()


def test_quick_work_follows_its_job_and_leaves_one_message(queue):
    assert closed_by_one_job(queue) == 3
    assert queue.count == 1


@pytest.mark.parametrize("limit", ["QUICK_SECONDS", "STREAK_SECONDS"])
def test_after_slow_work_or_a_long_streak_the_queue_decides(queue, monkeypatch, limit):
    monkeypatch.setattr(queue_module, limit, 0)
    assert closed_by_one_job(queue) == 1
    assert queue.count == 1


def test_a_stop_ends_the_streak(queue, fake):
    stopping = threading.Event()
    fake.before["navigate"] = lambda: fake.calls.count("navigate") == 2 and stopping.set()
    assert closed_by_one_job(queue, stopping) == 2


def test_threads_that_race_with_the_messages_run_each_operation_once(queue, fake):
    operations = [reserved(actor_id=f"actor:{number % 3}") for number in range(30)]
    call_command("runbrowserworker", "--burst", "--concurrency=4", verbosity=0)
    assert fake.calls.count("navigate") == 30
    states = ["reserved", "starting", "active", "closing", "closed"]
    assert all([state for state, _ in history(each)] == states for each in operations)


def test_a_repeated_message_starts_no_streak(queue):
    deliver(reserved())
    assert closed_by_one_job(queue) == 1
