import pytest
from django.db import IntegrityError, OperationalError, transaction
from django.db.models import F
from django.utils import timezone

from django_browser_ops.db.prepared import Prepared
from django_browser_ops.db.transactions import lock
from django_browser_ops.models import Event, Operation
from tests.support.operations import at_once, elsewhere, history, reserved, stored

pytestmark = pytest.mark.usefixtures("transactional_db")


@Prepared
def at_fence(pk, fence):
    return Operation.objects.filter(pk=pk, fence=fence)


def bump(operation, cause="Test"):
    event = Event(operation=operation, state="reserved", fence=1, cause=cause)
    return at_fence.update_and_insert({"fence": 1}, event, pk=operation.pk, fence=0)


def test_a_query_is_built_once_and_takes_new_values_as_text():
    built = []

    @Prepared
    def of_run(run_id):
        built.append(run_id)
        return Operation.objects.filter(run_id=run_id).values_list("id", "created_at")

    for operation in [reserved(run_id=name) for name in ("plain", "'; -- %s", "%")]:
        assert of_run.all(run_id=operation.run_id) == [(operation.pk, operation.created_at)]
    assert of_run.first(run_id="another") is None
    assert len(built) == 1


def test_values_are_written_and_read_as_the_orm_would():
    operation = reserved()
    for changes in (
        {"refused_hosts": ["é.test"], "started_at": timezone.now(), "has_warnings": True},
        {"refused_hosts": [], "started_at": None, "has_warnings": False},
    ):
        assert at_fence.update(changes, pk=operation.pk, fence=0) == 1
        row = Operation.objects.values().get()
        assert row | changes == row
        found = at_fence.first(pk=operation.pk, fence=0)
        assert {name: getattr(found, name) for name in row} == row


def test_one_expression_is_not_taken_for_another():
    operation = reserved()
    for change in (1, F("steps_done") + 10, F("steps_done") + 100):
        at_fence.update({"steps_done": change}, pk=operation.pk, fence=0)
    assert stored(operation).steps_done == 111


def test_of_racing_updates_one_inserts_its_row():
    operation = reserved()
    assert sum(at_once(8, lambda _: bump(operation))) == 1
    assert history(operation) == [("reserved", 0), ("reserved", 1)]


def test_an_insert_that_fails_undoes_its_update():
    operation = reserved()
    with pytest.raises(IntegrityError):
        bump(operation, cause=None)
    assert stored(operation).fence == 0


@pytest.mark.postgresql
def test_an_update_does_not_wait_for_ever_for_a_locked_row(monkeypatch):
    monkeypatch.setattr("django_browser_ops.db.prepared.lock_timeout", lambda: 50)
    operation = reserved()
    with transaction.atomic():
        lock(Operation.objects.filter(pk=operation.pk))
        with pytest.raises(OperationalError, match="lock timeout"):
            elsewhere(lambda: bump(operation))
    assert history(operation) == [("reserved", 0)]
