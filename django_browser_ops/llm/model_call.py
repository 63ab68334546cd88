"""Sends one request to the host's model, after checking consent, budget and cancellation."""

import json
import math
import threading
from collections import Counter
from typing import Any
from uuid import UUID

from django_browser_ops.errors import BudgetExhausted, NotAuthorized, ProviderError
from django_browser_ops.extras import needing
from django_browser_ops.runtime.leased_operation import LeasedOperation

# Each model has its own tokenizer. Prose takes about four bytes a token, so this errs high.
BYTES_PER_TOKEN = 3
FRAMING_TOKENS = 100
MIN_ANSWER_TOKENS = 64
MAX_ANSWER_TOKENS = 8_000

_lock = threading.Lock()
_in_flight: Counter[UUID] = Counter()
"""The tokens that unanswered requests may still spend, by operation."""


def ask(
    operation: LeasedOperation, *, instructions: str, prompt: str, output_schema: dict[str, Any]
) -> Any:
    """Return the model's JSON. It was asked to follow the schema; whether it did is not checked.

    This blocks, so from an event loop call it through ``asyncio.to_thread``.
    """
    context, scrub = operation.context, operation.redactor.text
    if not context.consent:
        raise NotAuthorized("Page content may go to a model only with the context's consent.")
    if context.model is None:
        raise ProviderError("The context has no model.")
    operation.switch.check()
    with needing("llm"):
        from django_browser_ops.llm import provider

    model = provider.resolve(context.model)
    instructions, prompt = scrub(instructions), scrub(prompt)
    # A request that fails may still be billed, so it counts for what was sent.
    spent = sent = estimate_tokens(instructions, prompt, output_schema)
    room = _reserve(operation, sent)
    try:
        reply = provider.request(
            model, instructions, prompt, output_schema, max_tokens=room, switch=operation.switch
        )
        spent = reply.tokens or sent + len(reply.text.encode()) // BYTES_PER_TOKEN
    finally:
        _settle(operation, reserved=sent + room, spent=spent)
    if reply.was_cut:
        raise BudgetExhausted(
            f"The model's answer did not fit in {room:,} tokens (the budget has "
            f"max_tokens={operation.budget.max_tokens}; one answer may take {MAX_ANSWER_TOKENS:,})."
        )
    return _parse(reply.text)


def estimate_tokens(instructions: str, prompt: str, output_schema: dict[str, Any]) -> int:
    """Return a high estimate of the tokens that a request takes to send."""
    size = len(f"{instructions}{prompt}{json.dumps(output_schema)}".encode())
    return FRAMING_TOKENS + math.ceil(size / BYTES_PER_TOKEN)


def tokens_left(operation: LeasedOperation) -> int:
    """Return the tokens of the budget that are neither spent nor reserved."""
    return operation.budget.max_tokens - operation.usage.tokens - _in_flight[operation.id]


def _reserve(operation: LeasedOperation, sent: int) -> int:
    """Set aside a request's tokens, and return how many of them are for the answer."""
    with _lock:
        left = tokens_left(operation)
        if (room := min(left - sent, MAX_ANSWER_TOKENS)) < MIN_ANSWER_TOKENS:
            raise BudgetExhausted(
                f"Asking the model takes about {sent + MIN_ANSWER_TOKENS:,} tokens, and "
                f"{max(left, 0):,} are left of max_tokens={operation.budget.max_tokens}."
            )
        _in_flight[operation.id] += sent + room
        return room


def _settle(operation: LeasedOperation, *, reserved: int, spent: int) -> None:
    """Replace a request's reservation with the tokens that it spent."""
    with _lock:
        operation.usage.record(spent)
        _in_flight[operation.id] -= reserved
        if not _in_flight[operation.id]:
            del _in_flight[operation.id]


def _parse(text: str) -> Any:
    """Read the first JSON value, since small models put a code fence or a remark around it."""
    start = min((text.index(mark) for mark in "{[" if mark in text), default=0)
    try:
        return json.JSONDecoder().raw_decode(text[start:].lstrip())[0]
    except (ValueError, RecursionError):
        raise ProviderError("The model's answer is not JSON.", retryable=True) from None
