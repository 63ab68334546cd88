"""The order of an extraction: model-free sources, learned selectors, and last the model."""

from typing import Any

from django_browser_ops.backends import Backend, Session
from django_browser_ops.errors import SchemaMismatch
from django_browser_ops.llm.completion import Completion
from django_browser_ops.llm.learned.replay import Memory
from django_browser_ops.reading.extraction import Extraction, extract
from django_browser_ops.reading.snapshot.scrubbing import scrub
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.validation import check_data

MAX_DROPPED = 100


class Extracting:
    def __init__(self, backend: Backend, operation: LeasedOperation, memory: Memory | None) -> None:
        self.dropped: list[dict[str, str]] = []
        """What a model claimed and the page did not bear out. Set also when ``run`` raises."""
        self._backend = backend
        self._operation = operation
        self._memory = memory

    def run(self, session: Session, schema: dict[str, Any]) -> Extraction:
        operation = self._operation
        try:
            found = self._backend.extract(
                session=session,
                schema=schema,
                instruction=operation.request.instruction,
                operation=operation,
            )
        except SchemaMismatch as error:
            if operation.context.model is None:
                raise
            return self._complete(session, schema, None, error.message)
        if operation.context.model is not None:
            return self._complete(session, schema, found)
        check_data(found.data, schema)
        return found

    def _complete(
        self, session: Session, schema: dict[str, Any], found: Extraction | None, *notes: str
    ) -> Extraction:
        operation, context = self._operation, self._operation.context
        snapshot = scrub(
            self._backend.read(session=session, operation=operation), operation.redactor
        )
        found = found or extract(
            snapshot, schema, locale=context.locale, sources=context.sources, lenient=True
        )
        completion = Completion(operation, snapshot, schema, found)
        try:
            return completion.run(self._memory, *notes)
        finally:
            self.dropped = completion.dropped[:MAX_DROPPED]
