import asyncio
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic_ai import ModelResponse, RequestUsage, TextPart
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.function import FunctionModel

from django_browser_ops import Budget, Context
from django_browser_ops.backends import LeasedOperation
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.errors import BudgetExhausted, Cancelled, NotAuthorized, ProviderError
from django_browser_ops.llm.asking import ask
from django_browser_ops.runtime import event_loop
from django_browser_ops.values.request import Request


def operation_with(model, *, consent=True, **budget):
    model = FunctionModel(model) if callable(model) else model
    return LeasedOperation(
        id=uuid.uuid4(),
        request=Request.parse(kind="inspect", url="https://example.com/"),
        context=Context(actor_id="a", run_id="r", model=model, consent=consent),
        budget=Budget(**budget),
        switch=DeadMansSwitch(lease_until=clock() + 120),
    )


def saying(text, heard=None, **more):
    async def reply(messages, info):
        if heard is not None:
            heard.append((messages, info))
        usage = RequestUsage(input_tokens=30, output_tokens=12)
        return ModelResponse([TextPart(text)], usage=usage, **more)

    return reply


def question(operation, prompt="Well?"):
    return ask(operation, instructions="Be brief.", prompt=prompt, output_schema={"type": "object"})


@pytest.mark.parametrize("text", ['{"a": 1}', 'Sure:\n```json\n{"a": 1}\n```\nAnything else?'])
def test_one_request_without_tools_gives_json_and_is_recorded(text):
    operation = operation_with(saying(text, heard := []), max_tokens=1_000)
    operation.redactor.add(["hunter2-secret"])
    assert question(operation, "The password is hunter2-secret") == {"a": 1}
    [(messages, info)] = heard
    assert "hunter2" not in repr(messages)
    assert (info.function_tools, info.output_tools) == ([], [])
    assert info.model_settings["max_tokens"] < 900
    assert (operation.usage.model_calls, operation.usage.tokens) == (1, 42)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [({"consent": None}, NotAuthorized), ({"max_tokens": 99}, BudgetExhausted)],
)
def test_nothing_is_sent_without_consent_or_tokens(arguments, error):
    operation = operation_with(saying("{}", heard := []), **arguments)
    with pytest.raises(error):
        question(operation)
    assert (heard, operation.usage.model_calls) == ([], 0)


@pytest.mark.parametrize(
    ("model", "error", "words"),
    [
        (saying("No idea."), ProviderError, "not JSON"),
        (saying("[" * 100_000), ProviderError, "not JSON"),
        (saying('{"a": ', finish_reason="length"), BudgetExhausted, "did not fit"),
        ("no-such-provider:model", ProviderError, "could not be set up"),
    ],
)
def test_failures_are_typed(model, error, words):
    with pytest.raises(error, match=words):
        question(operation_with(model))


def test_a_providers_words_stay_out_of_the_error():
    async def refuse(messages, info):
        raise ModelHTTPError(429, "m", body="Slow down, sk-12345")

    with pytest.raises(ProviderError, match="429") as caught:
        question(operation := operation_with(refuse))
    assert "sk-12345" not in caught.value.message
    assert caught.value.retryable
    assert operation.usage.model_calls == 1


def test_a_blocking_model_stalls_neither_the_browser_nor_the_switch():
    entered, released = threading.Event(), threading.Event()

    async def block(messages, info):
        entered.set()
        released.wait(120)
        return ModelResponse([TextPart("{}")])

    operation = operation_with(block, max_tokens=2_000)
    with ThreadPoolExecutor() as pool:
        try:
            asked = pool.submit(question, operation)
            assert entered.wait(60)
            assert event_loop.call(asyncio.sleep(0, "alive")) == "alive"
            with pytest.raises(BudgetExhausted):
                question(operation)  # The first request may still spend all that is left.
            operation.switch.trip(Cancelled("Stop."))
            assert isinstance(asked.exception(60), Cancelled)
        finally:
            released.set()
