import logging
import uuid

import pytest
from django.db import connections, transaction

from django_browser_ops import Budget, cancel, run
from django_browser_ops.errors import InvalidInput, NavigationFailed, NotAuthorized, SessionUnknown
from django_browser_ops.runner.attempt import perform_leased, running
from tests.support.operations import (
    ACTOR,
    REQUEST,
    at_once,
    deliver,
    history,
    leased,
    reserved,
    run_out,
    stored,
)

pytestmark = pytest.mark.usefixtures("transactional_db")

ONE_SLOT = Budget(max_concurrent=1)


@pytest.mark.parametrize("operation_id", [uuid.uuid4(), "nonsense", None], ids=type)
def test_no_row_is_missing(fake, operation_id):
    assert deliver(reserved(), operation_id=operation_id) == "missing"
    assert fake.calls == []


@pytest.mark.parametrize("field", ["actor_id", "run_id", "request_digest"])
def test_a_message_that_does_not_match_is_refused(fake, field):
    operation = reserved()
    with pytest.raises(NotAuthorized):
        deliver(operation, **{field: "other"})
    assert (fake.calls, stored(operation).state) == ([], "reserved")


def test_a_cancelled_operation_is_not_started(fake):
    assert deliver(cancel(reserved().pk, actor_id=ACTOR)) == "cancelled"
    assert fake.calls == []


def test_a_finished_operation_is_terminal(fake):
    operation = reserved()
    assert deliver(operation) == "closed"
    calls, result = list(fake.calls), stored(operation).result
    assert deliver(operation) == "terminal"
    assert (fake.calls, stored(operation).result) == (calls, result)


def test_an_operation_that_another_worker_has_is_attached(fake):
    assert deliver(leased().operation) == "attached"
    assert fake.calls == []


def test_an_operation_is_deferred_until_its_actor_has_a_slot(fake):
    holder, waiting = leased(), reserved(budget=ONE_SLOT)
    assert deliver(waiting) == "deferred"
    assert (fake.calls, history(waiting)) == ([], [("reserved", 0)])
    assert deliver(reserved(actor_id="user:2", budget=ONE_SLOT)) == "closed"
    perform_leased(holder)
    assert deliver(waiting) == "closed"


def test_a_failure_is_stored_and_not_retried(fake):
    fake.before["navigate"] = NavigationFailed("No route.")
    operation = reserved()
    assert [deliver(operation), deliver(operation)] == ["closed", "terminal"]
    assert stored(operation).result.error.code == "NAVIGATION_FAILED"
    assert fake.calls == ["start", "navigate", "end_session"]


def test_an_unconfirmed_closure_keeps_the_result_and_the_slot(fake):
    fake.confirms_closure = False
    operation = reserved()
    assert deliver(operation) == "cleanup_pending"
    assert stored(operation).result.status == "ok"
    assert deliver(reserved(budget=ONE_SLOT)) == "deferred"


def test_a_session_that_may_have_started_is_unknown_and_not_started_again(fake):
    fake.before["start"] = SessionUnknown("No answer.")
    operation = reserved()
    assert [deliver(operation), deliver(operation)] == ["unknown", "attached"]
    assert (stored(operation).result.status, fake.calls) == ("unknown", ["start"])


@pytest.mark.parametrize("during", ["start", "navigate", "read"])
def test_a_cancel_wins_over_the_workers_result(fake, during):
    operation = reserved()
    fake.before[during] = lambda: cancel(operation.pk, actor_id=ACTOR)
    assert deliver(operation) == "cancelled"
    assert history(operation)[-2:] == [("cleanup_pending", 2), ("cancelled", 2)]
    assert (stored(operation).error_code, stored(operation).result.data) == ("CANCELLED", None)
    assert fake.calls[-1] == "end_session"


def test_a_cancelled_operation_is_pending_until_its_closure_is_confirmed(fake):
    operation = reserved()
    fake.confirms_closure = False
    fake.before["navigate"] = lambda: cancel(operation.pk, actor_id=ACTOR)
    assert deliver(operation) == "cancelled"
    assert stored(operation).state == "cleanup_pending"


def test_a_worker_that_lost_its_lease_is_fenced_out_and_the_result_stays_unknown(fake):
    operation = reserved()
    fake.before["read"] = lambda: run_out(operation)
    assert deliver(operation) == "fenced_out"
    assert history(operation)[-2:] == [("unknown", 2), ("closed", 2)]
    assert stored(operation).result.status == "unknown"


def test_the_session_is_stored_before_the_page_and_the_result_before_clean_up(fake):
    operation, seen = reserved(), []
    fake.before = dict.fromkeys(["navigate", "end_session"], lambda: seen.append(stored(operation)))
    deliver(operation)
    assert (seen[0].backend, seen[0].session_id) == (fake.name, f"fake-{operation.pk}")
    assert (seen[1].state, seen[1].result.status) == ("closing", "ok")


@pytest.mark.parametrize(("during", "status"), [("navigate", "unknown"), ("end_session", "ok")])
def test_an_interrupted_job_leaves_a_result(fake, during, status):
    fake.before[during] = KeyboardInterrupt()
    operation = reserved()
    with pytest.raises(KeyboardInterrupt):
        deliver(operation)
    assert stored(operation).result.status == status
    assert not running


def test_the_job_refuses_an_open_transaction(fake):
    operation = reserved()
    with transaction.atomic(), pytest.raises(InvalidInput, match="open transaction"):
        deliver(operation)


@pytest.mark.browser
def test_eight_simultaneous_deliveries_load_the_page_once(site, loopback):
    operation = reserved(url=site.serve("/once", "<title>Once</title><p>Only once.</p>"))
    answers = at_once(8, lambda _: deliver(operation))
    assert answers.count("closed") == 1
    assert set(answers) <= {"closed", "attached", "terminal"}
    assert site.hits("/once") == 1
    assert (stored(operation).result.data["title"], stored(operation).fence) == ("Once", 1)


def test_the_log_has_one_line_without_path_or_query(fake, caplog):
    operation = reserved(url="https://shop.test/reset?token=hunter2", actor_id="two\nlines")
    with caplog.at_level(logging.INFO, "django_browser_ops"):
        deliver(operation)
    [line] = caplog.text.splitlines()
    assert f"{operation.pk}: inspect shop.test for 'two\\nlines': ok, closed" in line
    assert "hunter2" not in line


@pytest.fixture
def other_database(monkeypatch):
    """An open connection of the host's, past its CONN_MAX_AGE."""
    other = connections.create_connection("default")
    other.connect()
    other.alias = "other"
    monkeypatch.setitem(connections.settings, "other", other.settings_dict)
    connections["other"] = other
    yield other
    other.close()
    del connections["other"]


def test_the_job_closes_the_hosts_stale_connections(fake, other_database):
    deliver(reserved())
    assert other_database.connection is None


def test_run_leaves_its_callers_connections_open(fake, other_database):
    run(**REQUEST)
    assert other_database.connection is not None
