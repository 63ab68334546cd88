"""A process is killed before each of its database statements and backend calls in turn."""

import itertools
import os
import warnings

import pytest
from django.db import connection, connections

from django_browser_ops.backends import FakeBackend
from django_browser_ops.db.transactions import from_now
from django_browser_ops.models import Operation
from django_browser_ops.runner.reaper import reap
from tests.support.operations import deliver, receiving, reserved
from tests.support.waiting import until

pytestmark = pytest.mark.slow

KILLED = 9


class Mortal(FakeBackend):
    """Its sessions end with their process, so it can vouch for any whose lease is over."""

    def reconcile(self, *, operation):
        return "closed" if operation.lease_is_over else "unknown"


def reserve_and_perform_until(fatal_step, backend):
    """In a forked child, so that no ``finally`` runs, as after SIGKILL."""
    steps = itertools.count()

    def step():
        if next(steps) == fatal_step:
            os._exit(KILLED)

    def before_statement(execute, *arguments):
        step()
        return execute(*arguments)

    connections.close_all()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if child == 0:
        status = 1
        try:
            backend.before |= dict.fromkeys(["start", "read", "end_session"], step)
            with connection.execute_wrapper(before_statement):
                deliver(reserved(run_id=str(fatal_step)))
            status = 0
        finally:
            os._exit(status)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def recover(operation):
    Operation.objects.update(lease_expires_at=from_now(-60), reconcile_due_at=from_now(-60))
    Operation.objects.exclude(signal_due_at=None).update(signal_due_at=from_now(-60))
    reap()
    return deliver(operation) in ("closed", "terminal")


def test_a_crash_at_any_step_loses_nothing_and_repeats_nothing(
    transactional_db, use_context, tmp_path
):
    def witness(line):
        with (tmp_path / "log").open("a") as log:
            print(line, file=log)

    use_context(backend=(backend := Mortal(before={"navigate": lambda: witness("visit")})))
    outcomes = []
    with receiving(lambda **_: witness("signal")):
        for fatal_step in itertools.count():
            (tmp_path / "log").write_text("")
            status = reserve_and_perform_until(fatal_step, backend)
            assert status in (0, KILLED)
            if operation := Operation.objects.filter(run_id=str(fatal_step)).first():
                until(lambda: recover(operation))
                operation.refresh_from_db()
                log = (tmp_path / "log").read_text().split()
                assert operation.state == "closed"
                assert log.count("visit") in ((1,) if operation.outcome == "ok" else (0, 1))
                assert "signal" in log
            outcomes.append(operation and operation.outcome)
            if status == 0:
                break
    # Not committed; committed but not leased; leased; result stored.
    assert [outcome for outcome, _ in itertools.groupby(outcomes)] == [None, "ok", "unknown", "ok"]
