"""The source that hands a concept of the page's subject to the reader that knows it."""

from collections.abc import Callable, Iterable, Mapping

from django_browser_ops.reading.extraction.meaning.nesting import qualified
from django_browser_ops.reading.extraction.meaning.vocabulary import concept_of
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.extraction.source import Field, Reading, Source


class SubjectSource:
    """Answers the page-wide fields whose concept has a reader, under one name in the evidence."""

    def __init__(
        self, page: Page, name: str, readers: Mapping[str, Callable[[], Reading | None]]
    ) -> None:
        self.root = page.snapshot.root
        self.name = name
        self.readers = readers

    def locate(self, field: Field) -> None:
        return None

    def read(self, field: Field) -> Reading | None:
        if field.scope is not self.root:
            return None
        concept = concept_of(qualified(field)) or ""
        # A number named "stock" is a count, which these readers do not give.
        is_count = concept == "availability" and field.shape.type in ("number", "integer")
        return self.readers[concept]() if concept in self.readers and not is_count else None


def subject_field(page: Page, concept: str) -> Field:
    """Return the field that asks for a concept of the page's subject, as text."""
    return Field(name=concept, shape=Shape("string", {}), scope=page.snapshot.root)


def first_reading(sources: Iterable[Source], page: Page, concept: str) -> Reading | None:
    """Return the first answer that some sources give for a concept of the page's subject."""
    field = subject_field(page, concept)
    return next(filter(None, (source.read(field) for source in sources)), None)
