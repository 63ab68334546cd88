"""Fills the fields that the model-free sources left open: by learned selectors, then by model."""

from contextlib import suppress
from typing import Any

from django_browser_ops.errors import SchemaMismatch
from django_browser_ops.llm.answers import Answerer, from_contexts_model
from django_browser_ops.llm.fields import Record, SchemaField, Value, fields_of
from django_browser_ops.llm.grounding import Grounding
from django_browser_ops.llm.learned.learning import Learning
from django_browser_ops.llm.learned.replay import Memory, NotCovered, Replay, Selectors
from django_browser_ops.llm.merging import Merger
from django_browser_ops.reading.extraction import Extraction
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.parsing.scalars import reading_locale
from django_browser_ops.reading.extraction.shapes import shapes_of
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.schemas.pydantic_rules import without_rules
from django_browser_ops.schemas.validation import MAX_PROBLEMS, check_data
from django_browser_ops.values.canonical import digest_of
from django_browser_ops.values.urls import parse_url

SELECTORS_VERSION = 1
"""Part of the storage key, so that selectors of an older form are never read."""


class FieldFiller:
    """The work of completing one page's extraction.

    After ``run``, ``dropped`` lists the model's values that were rejected, each with its reason.
    """

    def __init__(
        self,
        operation: LeasedOperation,
        snapshot: Snapshot,
        schema: dict[str, Any],
        found: Extraction,
        *,
        answerer: Answerer = from_contexts_model,
    ) -> None:
        self.dropped: list[dict[str, str]] = []
        self._lacked_consent = False
        self._answerer = answerer
        self._operation = operation
        self._instruction = operation.request.instruction
        self._page = Page(snapshot)
        self._locale = reading_locale(snapshot.language, operation.context.locale)
        self._schema = schema
        self._found = found
        self._merger = Merger(self._page, found)

    def run(self, memory: Memory | None, *notes: str) -> Extraction:
        """Return data that fits the schema, or raise ``SchemaMismatch``.

        ``notes`` describe earlier failures, and are added to the error's message.
        """
        found = self._fill(memory)
        try:
            check_data(found.data, self._schema)
        except SchemaMismatch as error:
            raise SchemaMismatch(" ".join([error.message, *self._causes(), *notes])) from None
        # An optional list with one bad item must not vanish unnoticed.
        for pointer in self._found.unread:
            if not any(f"{key}/".startswith(f"{pointer}/") for key in found.evidence):
                notes = notes or (f"The page's {pointer[:120]} does not fit the schema.",)
                raise SchemaMismatch(" ".join([*notes, *self._causes()]))
        return found

    def _fill(self, memory: Memory | None) -> Extraction:
        shapes, snapshot = shapes_of(self._schema), self._page.snapshot
        fields = fields_of(shapes, snapshot.root)
        fields = [field for field in fields if self._instruction or field.is_open(self._found.data)]
        if not fields:
            return self._found
        origin = parse_url(snapshot.url).origin
        key = digest_of([SELECTORS_VERSION, origin, without_rules(self._schema), self._instruction])
        selectors: Selectors = memory.recall(key) if memory else {}
        replay = Replay(self._page, self._locale, self._operation.switch)
        if fields := [field for field in fields if not self._replay(field, selectors, replay)]:
            self._lacked_consent = not self._operation.context.consent
            if not self._lacked_consent and self._ask(fields, selectors, replay) and memory:
                memory.remember(key, origin=origin, selectors=selectors)
        return self._merger.result(shapes)

    def _causes(self) -> list[str]:
        """Return sentences that explain why values may be missing."""
        if self._lacked_consent:
            return ["The model was not asked, because the context's consent is missing."]
        return [
            f"The model's {each['pointer'][:120] or 'answer'} was dropped: {each['reason']}."
            for each in self.dropped[:MAX_PROBLEMS]
        ]

    def _replay(self, field: SchemaField, selectors: Selectors, replay: Replay) -> bool:
        """Fill a field from the learned selectors, and return whether they covered it."""
        with suppress(NotCovered):
            self._take(field, replay.read(field, selectors, self._page.snapshot.root), "learned")
            return True
        return False

    def _ask(self, fields: list[SchemaField], selectors: Selectors, replay: Replay) -> bool:
        """Fill the fields from the model, and return whether the learned selectors changed."""
        answer = self._answerer(self._operation, self._page, fields)
        grounding = Grounding(self._page, self._locale, self._operation.switch)
        record = grounding.read(fields, answer.claims)
        self.dropped = grounding.dropped
        learning = Learning(replay, is_instructed=bool(self._instruction))
        before = dict(selectors)
        for field in fields:
            found = record.get(field.pointer)
            # A model that saw only an excerpt may have missed list items or a value.
            is_sure = answer.saw_whole_page or isinstance(found, Value)
            self._merger.truncated |= not is_sure
            if grounding.doubts(field) and field.pointer not in record:
                if self._instruction:  # The other sources' value ignores the instruction.
                    self._merger.put(field, None, "model")
                continue
            self._take(field, found, "model")
            if is_sure and not grounding.doubts(field):
                learning.learn(field, found, selectors)
        return selectors != before

    def _take(self, field: SchemaField, found: Value | list[Record] | None, source: str) -> None:
        """Store what was found, unless the model-free sources found more."""
        earlier = field.value_in(self._found.data)
        if found is None:
            return  # The other sources also read what a model cannot see, such as JSON-LD.
        is_sound = isinstance(earlier, list) and not self._instruction and field.allows(earlier)
        if is_sound and isinstance(found, list) and len(found) < len(earlier):
            return
        self._merger.put(field, found, source)
