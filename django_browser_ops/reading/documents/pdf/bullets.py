"""Finds the list items whose bullets are shapes, as a browser prints them, and not characters."""

from collections.abc import Iterable, Iterator

from liteparse.types import ParsedPage, VectorGraphics

from django_browser_ops.reading.documents.pdf.blocks import Block
from django_browser_ops.reading.documents.pdf.lines import Line

MAX_BULLETS = 200
"""A page with more dots than this has a chart."""

Box = tuple[float, float, float, float]


def dots_of(page: ParsedPage) -> VectorGraphics:
    """Return those of a page's graphics that may be bullets."""
    shapes = page.vector_graphics.shapes if page.vector_graphics else []
    return VectorGraphics(shapes=[each for each in shapes if _is_dot(each.bbox)], lines=[])


def with_drawn_bullets(page: ParsedPage, blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield a page's blocks, with a list item from each line that has a dot before it."""
    dots = [each.bbox for each in dots_of(page).shapes]
    for block in blocks:
        if block.kind not in ("paragraph", "item") or not 0 < len(dots) <= MAX_BULLETS:
            yield block
            continue
        lines, block.lines = block.lines, []
        parts = [block]
        for line in lines:
            if any(_is_before(dot, line) for dot in dots):
                parts.append(Block(kind="item", page=block.page, lines=[]))
            parts[-1].lines.append(line)
        yield from (part for part in parts if part.lines)


def _is_dot(box: Box) -> bool:
    _, _, width, height = box
    return 1.5 < width < 7 and abs(width - height) < 0.5


def _is_before(dot: Box, line: Line) -> bool:
    x, y, width, height = dot
    return 0 < y + height / 2 - line.top < line.size and 0 < line.left - x - width < 1.5 * line.size
