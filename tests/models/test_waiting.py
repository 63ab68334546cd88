"""A caller who waits with no worker alive is told so."""

import pytest
from asgiref.sync import async_to_sync

from django_browser_ops import crawl, enqueue
from django_browser_ops.db.transactions import from_now
from django_browser_ops.models import Presence, waiting
from tests.support.operations import leased

WORK = {"actor_id": "a", "run_id": "r", "url": "https://example.com/"}
WAITS = {
    "crawl": lambda: crawl(**WORK).wait(0.05),
    "operation": lambda: enqueue(kind="inspect", **WORK).wait(0.05),
    "async": lambda: async_to_sync(enqueue(kind="inspect", **WORK).await_result)(0.05),
}
each_wait = pytest.mark.parametrize("wait", WAITS.values(), ids=WAITS)


@pytest.fixture(autouse=True)
def impatient(db, monkeypatch):
    monkeypatch.setattr(waiting, "PATIENCE_SECONDS", 0)


@each_wait
def test_it_warns_once_while_it_waits_and_its_timeout_says_why(wait, caplog):
    Presence.objects.create(name="dead:1", concurrency=1, expires_at=from_now(-1))

    with pytest.raises(TimeoutError, match=r"No worker is alive.*runbrowserworker"):
        wait()
    assert caplog.text.count("is waiting. No worker is alive") == 1


@each_wait
def test_a_busy_worker_is_not_taken_for_a_missing_one(wait, caplog):
    Presence.objects.create(name="busy:1", concurrency=1, expires_at=from_now(60))

    with pytest.raises(TimeoutError) as timeout:
        wait()
    assert "No worker" not in f"{timeout.value} {caplog.text}"


def test_work_that_another_process_runs_itself_needs_no_worker(fake, caplog):
    with pytest.raises(TimeoutError) as timeout:
        leased().operation.wait(0)
    assert "No worker" not in f"{timeout.value} {caplog.text}"
