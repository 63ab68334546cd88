"""Extracts with Stagehand's model call, and keeps only the values that are found on the page."""

from dataclasses import replace
from functools import partial
from typing import Any

from django_browser_ops.backends.stagehand.model import Callback, as_model
from django_browser_ops.backends.stagehand.session import StagehandSession
from django_browser_ops.llm import prompts
from django_browser_ops.llm.answers import Answer, Answerer, from_contexts_model
from django_browser_ops.llm.field_filler import FieldFiller
from django_browser_ops.llm.fields import SchemaField
from django_browser_ops.reading.extraction import Extraction, extract
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation


def extract_grounded(
    session: StagehandSession, operation: LeasedOperation, schema: dict[str, Any]
) -> Extraction:
    return _complete(session.page.read(), operation, schema, partial(_answer, session))


def extract_by_callback(
    callback: Callback, parts: Snapshot, operation: LeasedOperation, schema: dict[str, Any]
) -> Extraction:
    """Ask the host's callback about some parts of a page. Stagehand would send all of it."""
    operation = replace(operation, context=replace(operation.context, model=as_model(callback)))
    return _complete(parts, operation, schema, from_contexts_model)


def _complete(
    snapshot: Snapshot, operation: LeasedOperation, schema: dict[str, Any], answerer: Answerer
) -> Extraction:
    context = operation.context
    found = extract(snapshot, schema, locale=context.locale, sources=context.sources, lenient=True)
    filler = FieldFiller(operation, snapshot, schema, found, answerer=answerer)
    return filler.run(memory=None)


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
