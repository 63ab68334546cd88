"""Stores the index of pages: first the words of them all, then their vectors.

The queries run in a loop's shared threads, so a worker needs no further connection.
"""

import hashlib
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING
from uuid import UUID

from django.db import IntegrityError
from django.db.models import Max, Q, QuerySet

from django_browser_ops.db.batches import batches
from django_browser_ops.db.polling import pauses
from django_browser_ops.db.pooling import borrowed_connections
from django_browser_ops.db.shared_threads import in_shared_thread
from django_browser_ops.db.transactions import short_transaction, unless_busy
from django_browser_ops.models import EmbeddedPassage, IndexTask, PageIndex, StoredResult
from django_browser_ops.search import tasks
from django_browser_ops.search.model_choice import load_embedder
from django_browser_ops.search.passages import decompress, wording_of
from django_browser_ops.search.sources import Source, pages_of
from django_browser_ops.search.word_index import index_of

if TYPE_CHECKING:
    from django_browser_ops.search.embedder import Embedder

TURN_SECONDS = 3
PAGES_AT_ONCE = 20
PAGES_A_TURN = 1_000

Pace = Callable[[], None]
"""Called before each passage. It may sleep, or raise ``KeyboardInterrupt`` or ``SystemExit``."""


def take_turn(among: QuerySet[IndexTask], pace: Pace = lambda: None) -> bool:
    """Work for a few seconds on the next of these tasks, and return whether one was due."""
    if (source := tasks.claim(among)) is None:
        return False
    until = time.monotonic() + TURN_SECONDS
    try:
        is_done = _index_words(source, until, pace) and _embed_pages(source, until, pace)
    except (KeyboardInterrupt, SystemExit):
        tasks.release(source, is_done=False)
        raise
    tasks.release(source, is_done=is_done)
    return True


def complete(source: Source, *, here: bool, timeout: float | None) -> None:
    """Return when a source is indexed or the time is up. Unless ``here``, a worker does it."""
    if is_indexed(source):
        return
    with borrowed_connections():
        tasks.request(source)
    for pause in pauses(timeout):
        with borrowed_connections(), unless_busy():
            if here and take_turn(tasks.task_of(source)):
                continue
            if not tasks.task_of(source).exclude(due_at=None).exists():
                return
        time.sleep(pause)


def is_indexed(source: Source) -> bool:
    embedder = load_embedder()
    return not (_without_vectors(source, embedder.digest) if embedder else _without_words(source))


def _index_words(source: Source, until: float, pace: Pace) -> bool:
    waiting = _without_words(source)
    for start in range(0, len(waiting), PAGES_AT_ONCE):
        if start and time.monotonic() > until:
            return False
        stored = _results(waiting[start : start + PAGES_AT_ONCE])
        _store_words([index_of(each.result, pace=pace) for each in stored])
    return len(waiting) < PAGES_A_TURN


def _embed_pages(source: Source, until: float, pace: Pace) -> bool:
    if (embedder := load_embedder()) is None:
        return True
    waiting = _without_vectors(source, embedder.digest)
    for done, operation_id in enumerate(waiting):
        if done and time.monotonic() > until:
            return False
        _embed_page(operation_id, embedder, pace)
    return len(waiting) < PAGES_A_TURN


def _embed_page(operation_id: UUID, embedder: "Embedder", pace: Pace) -> None:
    if (passages := _passages(operation_id)) is None:
        return
    texts = [wording_of(passage) for passage in decompress(passages)]
    digests = [hashlib.sha256(f"{embedder.digest}{t}".encode()).hexdigest()[:32] for t in texts]
    vectors = _known_vectors(digests, embedder.digest, embedder.size)
    for digest, text in zip(digests, texts, strict=True):
        if digest not in vectors:
            pace()
            vectors[digest] = embedder.embed(text)
    _store_vectors(operation_id, embedder.digest, digests, b"".join(vectors[d] for d in digests))


@in_shared_thread("signals")
def _without_words(source: Source) -> list[UUID]:
    return _next_pages(source, Q(operation__search_index=None))


@in_shared_thread("signals")
def _without_vectors(source: Source, model: str) -> list[UUID]:
    return _next_pages(source, ~Q(operation__search_index__embedded_by=model))


def _next_pages(source: Source, condition: Q) -> list[UUID]:
    found = (
        rows.filter(condition).values_list("operation", flat=True) for rows in pages_of(source)
    )
    return [pk for ids in found for pk in ids[:PAGES_A_TURN]]


@in_shared_thread("signals")
def _results(operation_ids: list[UUID]) -> list[StoredResult]:
    return list(StoredResult.objects.filter(pk__in=operation_ids))


@in_shared_thread("signals")
def _passages(operation_id: UUID) -> bytes | memoryview | None:
    return PageIndex.objects.filter(pk=operation_id).values_list("passages", flat=True).first()


@in_shared_thread("signals")
def _known_vectors(digests: list[str], model: str, size: int) -> dict[str, bytes]:
    places: dict[UUID, dict[str, int]] = {}
    for batch in batches(digests):
        rows = EmbeddedPassage.objects.filter(digest__in=batch)
        # A footer's text is on every page, and one of them will do.
        one_each = rows.values("digest").annotate(last=Max("pk")).values("last")
        found = EmbeddedPassage.objects.filter(pk__in=one_each)
        for page, digest, number in found.values_list("page", "digest", "number"):
            places.setdefault(page, {})[digest] = number
    known: dict[str, bytes] = {}
    for page, numbers in places.items():
        index = PageIndex.objects.filter(pk=page, embedded_by=model)
        if vectors := index.values_list("vectors", flat=True).first():
            known |= {d: bytes(vectors[n * size : (n + 1) * size]) for d, n in numbers.items()}
    return known


@in_shared_thread("signals")
def _store_words(indexes: list[PageIndex]) -> None:
    # If one's result was deleted meanwhile, its crawl is gone too.
    with suppress(IntegrityError), short_transaction():
        PageIndex.objects.bulk_create(indexes, ignore_conflicts=True)


@in_shared_thread("signals")
def _store_vectors(operation_id: UUID, model: str, digests: list[str], vectors: bytes) -> None:
    with short_transaction():
        if PageIndex.objects.filter(pk=operation_id).update(embedded_by=model, vectors=vectors):
            EmbeddedPassage.objects.filter(page=operation_id).delete()
            EmbeddedPassage.objects.bulk_create(
                EmbeddedPassage(page_id=operation_id, number=number, digest=digest)
                for number, digest in enumerate(digests)
            )
