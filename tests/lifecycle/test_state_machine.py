"""Whatever order things happen in, the promises hold."""

from collections import Counter

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)

from django_browser_ops import Budget, Result, cancel
from django_browser_ops.db.transactions import from_now
from django_browser_ops.errors import FencedOut
from django_browser_ops.lifecycle.heartbeat import renew
from django_browser_ops.lifecycle.lease import Lease
from django_browser_ops.lifecycle.leasing import acquire
from django_browser_ops.models import Event, Operation
from django_browser_ops.models.states import HOLDING_A_SLOT, SETTLED, TRANSITIONS
from django_browser_ops.runner.reaper import reap
from tests.support.operations import deliver, reserved, stored

pytestmark = pytest.mark.slow

SLOTS = 2
WRITES = {
    "starting": lambda lease: lease.session_started(backend="", session_id="s"),
    "active": lambda lease: lease.store(
        Result(status="ok", operation_id=lease.operation.pk, data={}), refused=[]
    ),
    "closing": lambda lease: lease.release(closed=True),
}


class Lifecycle(RuleBasedStateMachine):
    operations = Bundle("operations")
    leases = Bundle("leases")

    def __init__(self, backend):
        super().__init__()
        self.backend = backend
        self.sessions = Counter()
        self.results = {}
        self.taken_away = set()
        Operation.objects.all().delete()

    @rule(target=operations, actor=st.sampled_from("ab"), key=st.sampled_from([None, "x", "y"]))
    def enqueue(self, actor, key):
        return reserved(actor_id=actor, idempotency_key=key, budget=Budget(max_concurrent=SLOTS))

    @rule(operation=operations)
    def deliver(self, operation):
        before = self.backend.calls.count("start")
        deliver(operation)
        self.sessions[operation.pk] += self.backend.calls.count("start") - before

    @rule(target=leases, operation=operations)
    def lease_to_a_slow_worker(self, operation):
        lease = acquire(operation.pk, operation.actor_id)
        if not isinstance(lease, Lease):
            return multiple()
        self.sessions[operation.pk] += 1
        return lease

    @rule(lease=leases)
    def write(self, lease):
        if not (write := WRITES.get(lease.operation.state)):
            return
        if lease.operation.pk not in self.taken_away:
            write(lease)
            return
        before = Operation.objects.values().get(pk=lease.operation.pk)
        with pytest.raises(FencedOut):
            write(lease)
        assert not renew([lease])
        assert Operation.objects.values().get(pk=lease.operation.pk) == before

    @rule(lease=leases)
    def expire(self, lease):
        Operation.objects.filter(pk=lease.operation.pk).update(lease_expires_at=from_now(-60))
        self.taken_away.add(lease.operation.pk)

    @rule(operation=operations)
    def cancel(self, operation):
        if stored(operation).result is None:
            self.taken_away.add(operation.pk)
        assert cancel(operation.pk, actor_id=operation.actor_id).result is not None

    @rule()
    def reap(self):
        reap()

    @invariant()
    def at_most_one_session(self):
        assert max(self.sessions.values(), default=0) <= 1

    @invariant()
    def slots_are_not_exceeded(self):
        holders = Operation.objects.filter(state__in=HOLDING_A_SLOT).values_list("actor_id")
        assert max(Counter(holders).values(), default=0) <= SLOTS

    @invariant()
    def a_result_never_changes(self):
        rows = Operation.objects.values_list("pk", "state", "stored_result__compressed")
        for pk, state, result in rows:
            assert bool(result) == (state not in ("reserved", "starting", "active"))
            if result or pk in self.results:
                assert self.results.setdefault(pk, result) == result

    @invariant()
    def events_follow_the_table_and_fences_only_rise(self):
        last = {}
        for pk, state, fence in Event.objects.values_list("operation", "state", "fence"):
            if pk in last:
                assert state in TRANSITIONS[last[pk][0]]
                assert fence >= last[pk][1]
            last[pk] = (state, fence)
        assert last == {
            row[0]: row[1:] for row in Operation.objects.values_list("pk", "state", "fence")
        }

    def teardown(self):
        """Nothing is lost: when every worker is gone, reaping and delivering settle everything."""
        Operation.objects.update(lease_expires_at=from_now(-60), reconcile_due_at=from_now(-60))
        reap()
        for operation in Operation.objects.all():
            deliver(operation)
        assert not Operation.objects.exclude(state__in=SETTLED).exists()


def test_the_invariants_hold_in_any_order(db, fake):
    options = settings(
        max_examples=25,
        stateful_step_count=30,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Lifecycle(fake), settings=options)
