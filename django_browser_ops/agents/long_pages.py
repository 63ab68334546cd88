"""Cuts a page's text into parts for a model, and outlines a page that has several."""

from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple
from urllib.parse import unquote

from django_browser_ops.chunks.blocks import blocks_of
from django_browser_ops.values.result import Result

PART_CHARS = 8_000
OPENING_CHARS = 2_500
"""The text beside an outline. Who wants one answer finds it more cheaply by searching."""
OUTLINE_CHARS = 1_500
MAX_TITLE_CHARS = 60
FEWEST_HEADINGS = 3


class Pagination(NamedTuple):
    """A page's parts, the number of the one to begin with, and its outline, which may be empty."""

    parts: list[str]
    first: int
    outline: str


def paginate(result: Result, *, url: str) -> Pagination:
    """Return the parts of an inspection. One of them starts at the fragment of ``url``."""
    text = str(result.data.get("markdown", ""))
    if len(text) <= PART_CHARS:
        return Pagination([text], 1, "")
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    fragment = unquote(url.partition("#")[2])
    line = next((at for at, anchor in result.anchors.items() if anchor == fragment), 0)
    start = line_starts[line] if line < len(line_starts) - 1 else 0
    headings = [block for block in blocks_of(text) if block.kind == "heading"]
    has_outline = len(headings) >= FEWEST_HEADINGS
    before = split(text[:start]) if start else []
    # A fragment says that this very section is wanted.
    opening = (2 * OPENING_CHARS if start else OPENING_CHARS) if has_outline else PART_CHARS
    parts = before + split(text[start:], first=opening)
    part_starts = [0, *accumulate(map(len, parts))]
    entries = [
        (each.level, each.title, bisect_right(part_starts, line_starts[each.number]))
        for each in headings
    ]
    return Pagination(parts, len(before) + 1, _outline(entries) if has_outline else "")


def split(text: str, *, first: int = PART_CHARS) -> list[str]:
    """Split text into parts without losing any, at the end of a line or word where one is near."""
    parts, start, size = [], 0, first
    while len(text) - start > size:
        earliest, end = start + size * 3 // 4, start + size
        end = text.rfind("\n", earliest, end) + 1 or text.rfind(" ", earliest, end) + 1 or end
        parts.append(text[start:end])
        start, size = end, PART_CHARS
    return [*parts, text[start:]]


def _outline(entries: list[tuple[int, str, int]]) -> str:
    """Return as many levels of headings as fit, each heading with the number of its part."""
    lines: list[str] = []
    for deepest in sorted({level for level, _, _ in entries}):
        deeper = [
            f"{'#' * level} {title[:MAX_TITLE_CHARS]} ({part})"
            for level, title, part in entries
            if level <= deepest
        ]
        if (size := len("\n".join(deeper))) > OUTLINE_CHARS:
            # Where the upper levels say too little, an even sample of this one says more.
            sample = [*deeper[:: size // OUTLINE_CHARS + 1], "(only some of the headings)"]
            return "\n".join(lines if len(lines) >= FEWEST_HEADINGS else sample)
        lines = deeper
    return "\n".join(lines)
