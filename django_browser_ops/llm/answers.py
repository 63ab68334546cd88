"""Asks the context's model for the fields that are still open."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django_browser_ops.llm import model_call, prompts
from django_browser_ops.llm.excerpts import excerpt
from django_browser_ops.llm.fields import SchemaField
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.runtime.leased_operation import LeasedOperation

MIN_PAGE_BYTES = 300


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """A model's unchecked answer, and whether the model was sent the whole page."""

    claims: Any
    """What the model says, in the form of ``prompts.answer_schema``. Nothing is checked yet."""
    saw_whole_page: bool


Answerer = Callable[[LeasedOperation, Page, list[SchemaField]], Answer]


def from_contexts_model(
    operation: LeasedOperation, page: Page, fields: list[SchemaField]
) -> Answer:
    """Ask ``Context.model`` for the fields, sending as much page text as the budget allows."""
    instruction = operation.request.instruction
    instructions, schema = prompts.instructions_for(instruction), prompts.answer_schema(fields)
    fixed = model_call.estimate_tokens(instructions, prompts.prompt_for(""), schema)
    left = model_call.tokens_left(operation) - fixed
    for_answer = min(max(left // 3, model_call.MIN_ANSWER_TOKENS), model_call.MAX_ANSWER_TOKENS)
    room = max((left - for_answer) * model_call.BYTES_PER_TOKEN, MIN_PAGE_BYTES)
    text = excerpt(page, fields, instruction, room)
    claims = model_call.ask(
        operation, instructions=instructions, prompt=prompts.prompt_for(text), output_schema=schema
    )
    is_whole = text == page.text.text and not page.snapshot.truncated
    return Answer(claims=claims, saw_whole_page=is_whole)
