"""Cuts a result into the passages that a search ranks and returns."""

import json
import re
import zlib
from itertools import zip_longest

from django_browser_ops.chunks import Chunk, chunks_of
from django_browser_ops.values.result import Result

PASSAGE_CHARS = 700

_LINK = re.compile(r"!?\[((?:\\.|[^\[\]\\]|\[[^\[\]]*\])*+)\]\((?:[^()\s]|\([^()\s]*\))*+\)")
_MARKUP = re.compile(r"[`*#|\\]+|-{3,}")
_HEADING_LINE = re.compile(r"\A#{1,6} .*")


def passages_of(result: Result) -> list[Chunk]:
    """Return a page's passages, with each link reduced to its words. A failed page has none."""
    data = result.data if isinstance(result.data, dict) and not result.error else {}
    # Line by line, so that the anchors still fit.
    lines = data.get("markdown", "").split("\n")
    chunks = chunks_of(
        "\n".join(_LINK.sub(r"\1", line) if "](http" in line else line for line in lines),
        url=result.final_url or "",
        title=data.get("title", ""),
        anchors=result.anchors,
        limit=PASSAGE_CHARS,
    )
    pairs = zip_longest(chunks, chunks[1:])
    return [chunk for chunk, following in pairs if not _only_introduces(chunk, following)]


def body_of(passage: Chunk) -> str:
    """Return a passage's text without the heading that it may start with."""
    return _HEADING_LINE.sub("", passage.text).strip()


def wording_of(passage: Chunk) -> str:
    """Return what the model reads: the page's title, the nearest heading, and the plain text."""
    headings = dict.fromkeys([*passage.headings[:1], *passage.headings[-1:]])
    if _HEADING_LINE.match(passage.text) and headings:
        headings.popitem()
    text = ". ".join([*headings, passage.text]).replace("\\_", "_")
    return " ".join(_MARKUP.sub(" ", text).split())


def compress(passages: list[Chunk]) -> bytes:
    rows = [(each.text, each.headings, each.url) for each in passages]
    return zlib.compress(json.dumps(rows, ensure_ascii=False).encode())


def decompress(compressed: bytes | memoryview) -> list[Chunk]:
    rows = json.loads(zlib.decompress(compressed))
    return [Chunk(text=text, headings=headings, url=url) for text, headings, url in rows]


def _only_introduces(chunk: Chunk, following: Chunk | None) -> bool:
    """Return whether a chunk is a bare heading, which the next one has among its own."""
    if following is None or body_of(chunk):
        return False
    return following.headings[: len(chunk.headings)] == chunk.headings
