"""Passes Stagehand's prompts to the host's model, with consent, a budget and scrubbing."""

import asyncio
import json
import re
from bisect import bisect_right
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate
from typing import Any

from pydantic_ai import ModelMessage, ModelResponse, RequestUsage, TextPart, UserPromptPart
from pydantic_ai.models.function import AgentInfo, FunctionModel
from stagehand import LLMStructuredGenerateParams, LLMStructuredGenerateResult

from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.llm.model_call import ask
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.scrubbing.redaction import REDACTED, Redactor

Callback = Callable[[LLMStructuredGenerateParams], Awaitable[LLMStructuredGenerateResult]]

# A line of Stagehand's accessibility tree: a node's id and role, and then its text.
_LINE = re.compile(r"(\s*\[\d+-\d+\] [^:]*(?:: )?)?(.*)")


class ModelBridge:
    """The model that Stagehand is given. It is a callback, as Stagehand retries a named model."""

    def __init__(self, operation: LeasedOperation, callback: Callback | None) -> None:
        self.failure: BrowserOpsError | None = None
        """The error of the last model call. Stagehand passes on its message but not its type."""
        self._operation = operation
        self._callback = callback

    @property
    def may_be_asked(self) -> bool:
        context = self._operation.context
        return bool(context.consent) and (self._callback or context.model) is not None

    async def answer(self, params: Any) -> LLMStructuredGenerateResult:
        if params.response_format.name == "Metadata":
            # Stagehand asks whether an extraction is complete, and only logs the answer.
            return _result({"progress": "", "completed": True})
        # A thread of its own, so that a slow model cannot fill the loop's shared pool.
        thread = ThreadPoolExecutor(1, "browser-ops-stagehand")
        try:
            return _result(await asyncio.wrap_future(thread.submit(self._ask, params)))
        except BrowserOpsError as error:
            self.failure = error
            raise
        finally:
            thread.shutdown(wait=False)

    def _ask(self, params: LLMStructuredGenerateParams) -> Any:
        operation = self._operation
        asked = params.model_dump(mode="json", by_alias=True, exclude_none=True)
        (content,) = (message["content"] for message in asked["messages"])
        content["text"] = scrub_tree(content["text"], operation.redactor)
        if self._callback:
            model = as_model(self._callback, LLMStructuredGenerateParams.model_validate(asked))
            operation = replace(operation, context=replace(operation.context, model=model))
        return ask(
            operation,
            instructions=asked["system_prompt"],
            prompt=content["text"],
            output_schema=asked["response_format"]["schema"],
        )


def scrub_tree(tree: str, redactor: Redactor) -> str:
    """Return the tree without secrets. Nodes that spell out a secret together are all blanked."""
    lines = [
        match.groups("") for line in redactor.text(tree).split("\n") if (match := _LINE.match(line))
    ]
    spoiled: set[int] = set()
    for gap in ("", " "):
        texts = [text and text + gap for _, text in lines]
        ends = list(accumulate(map(len, texts)))
        for start, end in redactor.spans("".join(texts)):
            spoiled.update(range(bisect_right(ends, start), bisect_right(ends, end - 1) + 1))
    return "\n".join(
        node + (REDACTED if text and index in spoiled else text)
        for index, (node, text) in enumerate(lines)
    )


def as_model(
    callback: Callback, params: LLMStructuredGenerateParams | None = None
) -> FunctionModel:
    """Wrap the host's callback in a model, so that ``ask`` holds it to the same limits.

    The callback is given ``params`` if Stagehand wrote them, and otherwise what the model is asked.
    """

    async def respond(messages: list[ModelMessage], info: AgentInfo) -> ModelResponse:
        result = await callback(params or _params(messages, info))
        usage = RequestUsage()
        if spent := result.usage:
            usage = RequestUsage(input_tokens=spent.input_tokens, output_tokens=spent.output_tokens)
        answer = result.model_dump(mode="json")["structured_content"]
        return ModelResponse(parts=[TextPart(json.dumps(answer))], usage=usage)

    return FunctionModel(respond)


def _params(messages: list[ModelMessage], info: AgentInfo) -> LLMStructuredGenerateParams:
    prompt, output = messages[-1].parts[-1], info.model_request_parameters.output_object
    assert isinstance(prompt, UserPromptPart)
    assert output is not None
    return LLMStructuredGenerateParams.model_validate(
        {
            "system_prompt": info.instructions,
            "messages": [{"role": "user", "content": {"type": "text", "text": prompt.content}}],
            "response_format": {
                "type": "json_schema",
                "name": "answer",
                "schema": output.json_schema,
            },
        }
    )


def _result(answer: Any) -> LLMStructuredGenerateResult:
    return LLMStructuredGenerateResult.model_validate(
        {
            "role": "assistant",
            "content": {"type": "text", "text": ""},
            "output_format": "json_schema",
            "structured_content": answer,
        }
    )
