import asyncio
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic_ai import ModelResponse, RequestUsage, TextPart
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.function import FunctionModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.profiles.anthropic import anthropic_model_profile

from django_browser_ops import Budget, Context
from django_browser_ops.backends import LeasedOperation
from django_browser_ops.egress.switch import DeadMansSwitch, clock
from django_browser_ops.errors import BudgetExhausted, Cancelled, NotAuthorized, ProviderError
from django_browser_ops.llm.model_call import ask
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


def failing(status):
    async def refuse(messages, info):
        raise ModelHTTPError(status, "m", body="sk-12345")

    return FunctionModel(refuse)


@pytest.mark.parametrize("wrap", [lambda model: model, WrapperModel])
def test_a_fallback_model_answers_within_what_all_its_models_can_do(wrap):
    second = FunctionModel(
        saying('{"a": 1}', heard := []),
        profile={"supports_json_schema_output": False},
        settings={"max_tokens": 70},
    )
    operation = operation_with(wrap(FallbackModel(failing(503), second)))
    assert question(operation) == {"a": 1}
    [(_, info)] = heard
    assert info.model_request_parameters.output_mode == "prompted"
    assert (info.model_settings["max_tokens"], operation.usage.tokens) == (70, 42)


@pytest.mark.parametrize(("status", "retryable"), [(503, True), (400, False)])
def test_when_every_fallback_fails_the_error_gives_each_status(status, retryable):
    with pytest.raises(ProviderError, match=f"{status}.*401") as caught:
        question(operation_with(FallbackModel(failing(status), failing(401))))
    assert caught.value.retryable is retryable
    assert "sk-12345" not in caught.value.message


@pytest.mark.parametrize(
    ("unions", "optional", "mode"), [(16, 24, "native"), (17, 0, "prompted"), (0, 25, "prompted")]
)
def test_claude_is_not_asked_to_enforce_a_schema_past_its_limits(unions, optional, mode):
    nullable = {f"u{n}": {"anyOf": [{"type": "string"}, {"type": "null"}]} for n in range(unions)}
    plain = {f"o{n}": {"type": "string"} for n in range(optional)}
    item = {"type": "object", "properties": nullable | plain, "required": list(nullable)}
    rows = {"type": "array", "items": item}
    schema = {"type": "object", "properties": {"rows": rows}, "required": ["rows"]}
    profile = anthropic_model_profile("claude-sonnet-4-5")
    operation = operation_with(FunctionModel(saying("{}", heard := []), profile=profile))
    ask(operation, instructions="Be brief.", prompt="Well?", output_schema=schema)
    [(_, info)] = heard
    assert info.model_request_parameters.output_mode == mode
    assert "rows" in info.model_request_parameters.prompted_output_instructions
