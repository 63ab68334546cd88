"""What an operation spent on a model is stored however the operation ends."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from django.db import connection
from pydantic_ai.models.function import FunctionModel

from django_browser_ops import cancel
from django_browser_ops.backends import FakeBackend
from django_browser_ops.lifecycle import fencing
from django_browser_ops.lifecycle.heartbeat import renew
from django_browser_ops.lifecycle.leasing import acquire
from django_browser_ops.lifecycle.reserve import reserve
from django_browser_ops.models import Operation
from django_browser_ops.values.request import Request
from tests.llm.scripted import TEXT, URL, record


@pytest.mark.parametrize(
    ("stop", "code"),
    [
        (lambda operation: cancel(operation.pk, actor_id="user:1"), "CANCELLED"),
        (lambda operation: fencing.abandon(operation, "The lease ran out"), "SESSION_UNKNOWN"),
    ],
)
def test_a_request_under_way_when_the_operation_is_fenced_counts(browse, use_context, stop, code):
    asked = Event()

    async def never_answer(messages, info):
        asked.set()
        await asyncio.Event().wait()

    def stop_once_asked():
        assert asked.wait(60)
        stop(Operation.objects.get())
        connection.close()

    backend = FakeBackend({URL: "<p>Made in Leeds</p>"})
    use_context(backend=backend, model=FunctionModel(never_answer), consent=True)
    with ThreadPoolExecutor() as pool:
        stopped = pool.submit(stop_once_asked)
        result = browse(URL, schema=record(town=TEXT))
        stopped.result()
    operation = Operation.objects.get()
    assert (result.error.code, operation.model_calls) == (code, 1)
    assert operation.tokens > 100


def test_each_heartbeat_stores_it_in_case_the_worker_dies(transactional_db):
    operation = reserve(Request.parse(kind="inspect", url=URL), actor_id="a", run_id="r")
    lease = acquire(operation.pk, "a")
    lease.usage.record(42)
    assert renew([lease]) == [lease]
    assert Operation.objects.values_list("model_calls", "tokens").get() == (1, 42)
