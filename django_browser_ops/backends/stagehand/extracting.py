"""Extracts with Stagehand's model call, and keeps only the values that are found on the page."""

from functools import partial
from typing import Any

from django_browser_ops.backends.stagehand.session import StagehandSession
from django_browser_ops.llm import prompts
from django_browser_ops.llm.answers import Answer
from django_browser_ops.llm.completion import Completion
from django_browser_ops.llm.fields import SchemaField
from django_browser_ops.reading.extraction import Extraction, extract
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.runtime.leased_operation import LeasedOperation


def extract_grounded(
    session: StagehandSession, operation: LeasedOperation, schema: dict[str, Any]
) -> Extraction:
    snapshot, context = session.page.read(), operation.context
    found = extract(snapshot, schema, locale=context.locale, sources=context.sources, lenient=True)
    completion = Completion(operation, snapshot, schema, found, answerer=partial(_answer, session))
    return completion.run(memory=None)


def _answer(
    session: StagehandSession, operation: LeasedOperation, page: Page, fields: list[SchemaField]
) -> Answer:
    # One level down, because Stagehand takes names such as "metadata" at the top for its own.
    schema = {
        "type": "object",
        "properties": {"answer": prompts.answer_schema(fields)},
        "required": ["answer"],
        "additionalProperties": False,
    }
    reply = session.extract(prompts.instructions_for(operation.request.instruction), schema)
    return Answer(claims=reply["answer"], saw_whole_page=not page.snapshot.truncated)
