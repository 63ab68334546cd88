"""Searches the pages of a crawl, a watch or an operation. It embeds nothing but the query."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django_browser_ops.chunks import Chunk
from django_browser_ops.db.batches import rows_in_batches
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.errors import InvalidInput
from django_browser_ops.models import Crawl, PageIndex, StoredResult, Watch
from django_browser_ops.search import tasks
from django_browser_ops.search.model_choice import load_embedder
from django_browser_ops.search.passages import decompress, passages_of
from django_browser_ops.search.ranking import MAX_LIMIT, Ranking
from django_browser_ops.search.sources import Source, pages_of
from django_browser_ops.search.word_index import index_of
from django_browser_ops.values.text import check_text

MAX_QUERY_LENGTH = 1_000
BATCH = 500

_COLUMNS = ("language", "stems", "lengths", "embedded_by", "vectors")


@dataclass(frozen=True, slots=True, kw_only=True)
class Findings:
    """What a search found.

    Attributes:
        passages: The best passages, best first.
        awaits_vectors: Whether only words were compared, because the model is yet to read a page.
    """

    passages: list[Chunk]
    awaits_vectors: bool = False


def search_crawl(crawl: Crawl, query: str, limit: int) -> list[Chunk]:
    return search(crawl, query, limit).passages


def search_watch(watch: Watch, query: str, limit: int) -> list[Chunk]:
    return search(watch, query, limit).passages


@borrowed_connections()
def search(searched: Source | Watch, query: str, limit: int) -> Findings:
    """Return the best passages. Pages without an index are read too, and a worker is told.

    Raises:
        InvalidInput: An argument is wrong, or the pages were read as data.
        ProviderError: The model cannot be loaded.
    """
    check_search(searched, query, limit)
    if (source := source_of(searched)) is None:
        return Findings(passages=[])
    embedder = load_embedder()
    asked = embedder.embed(query) if embedder else b""
    ranking, is_indexed = Ranking(query), True
    likenesses: list[float] | None = [] if embedder else None
    for operation_id, is_stored, language, stems, lengths, embedded_by, vectors in _indexes(source):
        ranking.add(operation_id, language=language, stems=stems, lengths=lengths)
        is_indexed &= is_stored
        # Scores with and without a likeness cannot be compared, so all pages need vectors.
        if embedder and likenesses is not None and embedded_by == embedder.digest:
            likenesses += embedder.likenesses(asked, vectors)
        else:
            likenesses = None
    awaits_vectors = embedder is not None and likenesses is None
    if awaits_vectors or not is_indexed:
        tasks.request_in_passing(source)
    best = ranking.best(likenesses)[:limit]
    pages = _passages_by_page({place.operation_id for place in best})
    passages = [pages[page][number] for page, number in best if page in pages]
    return Findings(passages=passages, awaits_vectors=awaits_vectors)


def check_search(searched: Source | Watch, query: str, limit: int) -> None:
    check_text("query", query, max_length=MAX_QUERY_LENGTH)
    if type(limit) is not int or not 1 <= limit <= MAX_LIMIT:
        raise InvalidInput(
            f"limit must be a whole number from 1 to {MAX_LIMIT:,}, not {limit!r:.40}."
        )
    if searched.request.kind != "inspect":
        raise InvalidInput("These pages were read as data, with a schema. Only text is searched.")


def source_of(searched: Source | Watch) -> Source | None:
    if not isinstance(searched, Watch):
        return searched
    # The caller may have held the instance since before its first check.
    last_good = Watch.objects.filter(pk=searched.pk).values("last_good_check")
    return Crawl.objects.filter(pk__in=last_good).first()


def _indexes(source: Source) -> Iterator[tuple[Any, ...]]:
    """Yield each page's operation id, whether its index is stored, and that index's columns."""
    columns = [f"operation__search_index__{name}" for name in _COLUMNS]
    seen: set[UUID] = set()
    for pages in pages_of(source):
        for operation_id, *stored in rows_in_batches(pages, "operation", *columns, size=BATCH):
            if operation_id in seen:
                continue
            seen.add(operation_id)
            if stored[0] is not None:
                yield operation_id, True, *stored
                continue
            with suppress(StoredResult.DoesNotExist):
                index = index_of(StoredResult.objects.get(pk=operation_id).result)
                yield operation_id, False, *(getattr(index, name) for name in _COLUMNS)


def _passages_by_page(operation_ids: set[UUID]) -> dict[UUID, list[Chunk]]:
    """Return the passages of these pages, but for any that has just been deleted."""
    stored = PageIndex.objects.filter(pk__in=operation_ids).values_list("pk", "passages")
    pages = {pk: decompress(passages) for pk, passages in stored}
    for row in StoredResult.objects.filter(pk__in=operation_ids - pages.keys()):
        pages[row.pk] = passages_of(row.result)
    return pages
