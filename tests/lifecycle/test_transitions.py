from itertools import product

import pytest
from django.utils import timezone

from django_browser_ops.lifecycle.transitions import move
from django_browser_ops.models import Operation
from django_browser_ops.models.states import State
from tests.support.operations import deliver, history, reserved, stored

pytestmark = pytest.mark.usefixtures("db")

ALLOWED = {
    "reserved": {"starting", "cancelled"},
    "starting": {"reserved", "active", "closing", "unknown", "cleanup_pending"},
    "active": {"closing", "unknown", "cleanup_pending"},
    "closing": {"closed", "unknown", "cleanup_pending"},
    "unknown": {"closed", "cancelled"},
    "cleanup_pending": {"closed", "cancelled"},
}


@pytest.mark.parametrize(("origin", "to"), list(product(State.values, repeat=2)))
def test_only_the_allowed_transitions_happen(origin, to):
    operation = reserved()
    Operation.objects.update(state=origin)
    if to in ALLOWED.get(origin, ()):
        assert move(stored(operation), State(to), "Test")
        assert (stored(operation).state, history(operation)[1:]) == (to, [(to, 0)])
    else:
        with pytest.raises(RuntimeError, match=f"from {origin} to {to}"):
            move(stored(operation), State(to), "Test")
        assert (stored(operation).state, history(operation)[1:]) == (origin, [])


@pytest.mark.parametrize("change", [{"fence": 1}, {"state": "cancelled"}])
def test_a_move_from_an_old_reading_changes_nothing(change):
    operation = reserved()
    Operation.objects.update(**change)
    assert not move(operation, State.STARTING, "Test")
    assert stored(operation).state != "starting"
    assert history(operation) == [("reserved", 0)]


def test_each_transition_is_recorded_with_its_time_fence_and_cause(fake):
    began = timezone.now()
    deliver(operation := reserved())
    assert history(operation) == [
        ("reserved", 0),
        ("starting", 1),
        ("active", 1),
        ("closing", 1),
        ("closed", 1),
    ]
    events = list(operation.events.all())
    times = [began, *(event.created_at for event in events), timezone.now()]
    assert times == sorted(times)
    assert len({event.cause for event in events if event.cause}) == 5
