"""Sends a request to a model through Pydantic AI. Importing this needs the ``llm`` extra."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic_ai import ModelRequest, ModelResponse
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import FallbackExceptionGroup, ModelConnectionError, ModelHTTPError
from pydantic_ai.models import Model, ModelRequestParameters, infer_model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_ai.models.wrapper import WrapperModel
from pydantic_ai.output import OutputObjectDefinition

from django_browser_ops.egress.switch import DeadMansSwitch
from django_browser_ops.errors import ProviderError
from django_browser_ops.llm.structured_output import can_enforce
from django_browser_ops.runtime.event_loop import MODEL_LOOP, call

# Sent in words too, because a server that cannot enforce a schema may just ignore it.
_FORMAT = "Answer with JSON alone, following this schema:\n{schema}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """A model's reply: its text, the tokens billed, and whether the token limit cut it short."""

    text: str
    tokens: int
    was_cut: bool


def resolve(model: Any) -> Model:
    try:
        return infer_model(model)
    except Exception as error:
        raise ProviderError(
            f"The context's model could not be set up ({type(error).__name__}). Check its name, "
            "and that its provider's package is installed and its API key is set."
        ) from None


def request(
    model: Model,
    instructions: str,
    prompt: str,
    schema: dict[str, Any],
    *,
    max_tokens: int,
    switch: DeadMansSwitch,
) -> Reply:
    response = call(_send(model, instructions, prompt, schema, max_tokens), switch, on=MODEL_LOOP)
    return Reply(
        text=response.text or "",
        tokens=response.usage.total_tokens,
        was_cut=response.finish_reason == "length",
    )


async def _send(
    model: Model, instructions: str, prompt: str, schema: dict[str, Any], max_tokens: int
) -> ModelResponse:
    try:
        candidates = list(_candidates(model))
        is_enforced = all(can_enforce(each.profile, schema) for each in candidates)
        parameters = ModelRequestParameters(
            output_mode="native" if is_enforced else "prompted",
            output_object=OutputObjectDefinition(schema, name="answer"),
            prompted_output_template=_FORMAT,
        )
        for each in candidates:
            max_tokens = min(max_tokens, (each.settings or {}).get("max_tokens", max_tokens))
        async with model:
            return await model_request(
                model,
                [ModelRequest.user_text_prompt(prompt, instructions=instructions)],
                # A provider's own retries would spend tokens that nobody counts.
                model_settings={"max_tokens": max_tokens, "max_retries": 0},
                model_request_parameters=parameters,
            )
    except Exception as error:
        raise _typed(error) from None


def _candidates(model: Model) -> Iterator[Model]:
    """Yield each model that may answer. A ``FallbackModel`` has no profile of its own."""
    if isinstance(model, FallbackModel):
        for each in model.models:
            yield from _candidates(each)
    elif isinstance(model, WrapperModel):
        yield from _candidates(model.wrapped)
    else:
        yield model


def _typed(error: Exception) -> ProviderError:
    """Return a ``ProviderError`` without the provider's message, which may hold its key or URL."""
    if isinstance(error, FallbackExceptionGroup):
        failures = [_typed(each) for each in error.exceptions]
        return ProviderError(
            " ".join(["Every fallback model failed.", *(each.message for each in failures)]),
            retryable=any(each.retryable for each in failures),
        )
    message = f"The request to the model failed with {type(error).__name__}"
    if isinstance(error, ModelHTTPError):
        status = error.status_code
        retryable = status in (408, 429) or status >= 500
        return ProviderError(f"{message} (HTTP status {status}).", retryable=retryable)
    return ProviderError(f"{message}.", retryable=isinstance(error, ModelConnectionError))
