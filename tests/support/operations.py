"""Operations at each point of their life, and races between real threads."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from django.db import connections

from django_browser_ops import enqueue, jobs
from django_browser_ops.db.transactions import from_now
from django_browser_ops.lifecycle.leasing import acquire
from django_browser_ops.models import Operation
from django_browser_ops.models.operation import of_actors
from django_browser_ops.models.states import HOLDING_A_SLOT
from django_browser_ops.signals import operation_finished

ACTOR = "user:1"
REQUEST = {"actor_id": ACTOR, "run_id": "run:1", "kind": "inspect", "url": "https://shop.test/"}


def reserved(**arguments):
    return enqueue(**REQUEST | arguments)


def leased(**arguments):
    operation = reserved(**arguments)
    return acquire(operation.pk, operation.actor_id)


def message(operation):
    return {
        "operation_id": str(operation.pk),
        "actor_id": operation.actor_id,
        "run_id": operation.run_id,
        "request_digest": operation.request_digest,
    }


def deliver(operation, **changes):
    return jobs.perform(**message(operation) | changes)


def stored(operation):
    return Operation.objects.get(pk=operation.pk)


def history(operation):
    return list(operation.events.values_list("state", "fence"))


def run_out(operation):
    """End the lease on the database's clock, unknown to its worker."""
    Operation.objects.filter(pk=operation.pk).update(lease_expires_at=from_now(-1))


@contextmanager
def receiving(receiver):
    operation_finished.connect(receiver)
    try:
        yield
    finally:
        operation_finished.disconnect(receiver)


def at_once(count, function):
    """Call ``function(index)`` in threads that start together, and return what each returned."""
    barrier = threading.Barrier(count)

    def call(index):
        try:
            barrier.wait(30)
            return function(index)
        finally:
            connections.close_all()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(call, range(count)))


def elsewhere(function):
    """Call a function on another connection, which sees only what is committed."""
    return at_once(1, lambda _: function())[0]


def slots_held(actor_id):
    return of_actors([actor_id], *HOLDING_A_SLOT).count()
