"""Extraction in which Stagehand asks the model, and only what the page bears out is kept."""

from typing import Any

from django_browser_ops.backends.base import LeasedOperation
from django_browser_ops.backends.stagehand.session import StagehandSession
from django_browser_ops.errors import SchemaMismatch
from django_browser_ops.llm import prompts
from django_browser_ops.llm.completion import Completion
from django_browser_ops.llm.slots import Slot
from django_browser_ops.reading.extraction import Extraction, extract
from django_browser_ops.values.validation import MAX_PROBLEMS, check_data


class StagehandCompletion(Completion):
    def __init__(
        self, session: StagehandSession, operation: LeasedOperation, schema: dict[str, Any]
    ) -> None:
        snapshot, context = session.read(), operation.context
        found = extract(
            snapshot, schema, locale=context.locale, sources=context.sources, lenient=True
        )
        super().__init__(operation, snapshot, schema, found)
        self._session = session

    def checked(self) -> Extraction:
        found = self.run(None)
        try:
            check_data(found.data, self._schema)
        except SchemaMismatch as error:
            causes = (
                f"The model's {each['pointer'][:120] or 'answer'} was dropped: {each['reason']}."
                for each in self.dropped[:MAX_PROBLEMS]
            )
            raise SchemaMismatch(" ".join([error.message, *causes])) from None
        return found

    def _answer(self, slots: list[Slot]) -> tuple[Any, bool]:
        # One level down, because Stagehand takes names such as "metadata" at the top for its own.
        schema = {
            "type": "object",
            "properties": {"answer": prompts.answer_schema(slots)},
            "required": ["answer"],
            "additionalProperties": False,
        }
        reply = self._session.extract(prompts.instructions_for(self._instruction), schema)
        return reply["answer"], not self._page.snapshot.truncated
