"""Shortens a page's text to fit a model's budget, keeping the parts likeliest to matter."""

import re
from collections import Counter
from collections.abc import Iterator

from django_browser_ops.llm.fields import SchemaField
from django_browser_ops.reading.extraction.page import Page
from django_browser_ops.reading.extraction.page_text import Span

GAP = "\n[…]\n"
MAX_PIECE = 300

_PIECE = re.compile(rf"[^\n]{{1,{MAX_PIECE}}}(?:\s|$)|[^\n]{{1,{MAX_PIECE}}}")
_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]{3,}|[A-Z]{3,}")


def words_of(text: str) -> set[str]:
    return {word.casefold() for word in _WORD.findall(text)}


def excerpt(page: Page, fields: list[SchemaField], instruction: str | None, max_bytes: int) -> str:
    """Return at most ``max_bytes`` of the page's text, with ``GAP`` where text was left out."""
    text = page.text.text
    if len(text.encode()) <= max_bytes:
        return text
    pieces = [match.span() for match in _PIECE.finditer(text)]
    scores = _scores(page, pieces, words_of(" ".join([instruction or "", *_names(fields)])))
    kept: set[int] = set()
    for index in sorted(range(len(pieces)), key=lambda index: -scores[index]):
        start, end = pieces[index]
        opens_gap = kept.isdisjoint((index - 1, index + 1))
        size = len((text[start:end] + GAP * opens_gap).encode())
        if size <= max_bytes:
            kept.add(index)
            max_bytes -= size
    return "".join(
        text[slice(*pieces[index])] + GAP * (index + 1 not in kept) for index in sorted(kept)
    )


def _names(fields: list[SchemaField]) -> Iterator[str]:
    for field in fields:
        yield from (*field.path, str(field.shape.keywords.get("description", "")))
        if field.is_list:
            yield from _names(field.items)


def _scores(page: Page, pieces: list[Span], wanted: set[str]) -> list[float]:
    named = [words_of(page.text.text[start:end]) & wanted for start, end in pieces]
    # A word that is all over the page says little about where a value is.
    counts = Counter(word for words in named for word in words)
    hits = [sum(counts[word] ** -0.5 for word in words) for words in named]
    return [
        # A value often stands on the line after its label.
        2 * max(hits[max(index - 1, 0) : index + 1])
        + 1 / (1 + abs(page.runs_from_title(start)) / 20)
        - page.is_aside(page.text.owner(start))
        for index, (start, _) in enumerate(pieces)
    ]
