from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from django_browser_ops import Budget, rerun
from django_browser_ops.lifecycle import retention
from django_browser_ops.management.commands.browserops import age
from django_browser_ops.models import Actor, Event, Operation
from django_browser_ops.models.states import SETTLED, State
from tests.support.operations import ACTOR, at_once, deliver, leased, reserved, stored

pytestmark = pytest.mark.django_db


def finished(days_ago, state=State.CLOSED, **arguments):
    operation = reserved(**arguments)
    when = timezone.now() - timedelta(days=days_ago)
    Operation.objects.filter(pk=operation.pk).update(state=state, finished_at=when)
    return operation


def prune(older_than):
    call_command("browserops", "prune", "--older-than", older_than, stdout=(output := StringIO()))
    return output.getvalue()


def test_only_old_settled_operations_go_with_their_events(monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 1)
    old = {state: finished(31, state).pk for state in State}
    kept = {finished(29).pk, *(pk for state, pk in old.items() if state not in SETTLED)}
    assert "Deleted 2 operations" in prune("30d")
    assert set(Operation.objects.values_list("pk", flat=True)) == kept
    assert set(Event.objects.values_list("operation", flat=True)) == kept


def test_an_operation_stays_while_its_signal_is_owed():
    finished(31)
    Operation.objects.update(signal_due_at=timezone.now())
    assert "Deleted 0" in prune("30d")


def test_a_rerun_outlives_the_operation_it_repeats():
    again = rerun(finished(31).pk, actor_id=ACTOR)
    prune("30d")
    assert stored(again).rerun_of is None


def test_a_pruned_key_is_free_again(fake):
    first = finished(31, idempotency_key="k")
    prune("30d")
    assert reserved(idempotency_key="k").pk != first.pk
    assert deliver(first) == "missing"


@pytest.mark.parametrize(
    ("text", "hours"), [("30", 720), ("30d", 720), (" 2 Days", 48), ("1.5h", 1.5), ("90m", 1.5)]
)
def test_ages_are_read_as_people_write_them(text, hours):
    assert age(text) == timedelta(hours=hours)


@pytest.mark.parametrize("text", ["", "soon", "3 months", "99999999w"])
def test_any_other_age_is_refused(text):
    with pytest.raises(CommandError, match="such as 30d"):
        prune(text)


def test_an_actor_goes_with_its_last_operation(monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 1)
    for actor_id, days_ago in {"gone": 31, "recent": 1, "gone too": 40}.items():
        finished(days_ago, actor_id=actor_id)
        Actor.objects.create(pk=actor_id)
    leased(actor_id="running")
    prune("30d")
    assert set(Actor.objects.values_list("pk", flat=True)) == {"recent", "running"}


@pytest.mark.django_db(transaction=True)
def test_pruning_an_actor_during_its_leases_lets_none_exceed_the_slots():
    def race(index):
        if index < 2:
            return retention.prune(timedelta(days=1))
        return leased(actor_id=actor_id, budget=Budget(max_concurrent=1))

    for actor_id in "abcde":
        Actor.objects.create(pk=actor_id)
        at_once(6, race)
        assert Operation.objects.filter(actor_id=actor_id, state=State.STARTING).count() == 1
