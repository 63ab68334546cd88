"""Mends what liteparse breaks off a table without rules: outer rows, and columns of numbers."""

import re
from collections.abc import Iterable, Iterator, Sequence

from django_browser_ops.reading.documents.pdf.blocks import Block, Row
from django_browser_ops.reading.documents.pdf.lines import Line, are_level

_NUMBER = re.compile(r"[-+(]?[$€£¥]? ?\d[\d.,]*(?: ?[$€£%)])?")


def with_numbers_in_line(blocks: Sequence[Block]) -> Iterator[Block]:
    """Yield a page's blocks, with a number that stands apart put on the line at its height.

    Else the amounts of a bill, or the page numbers in a table of contents, would follow as a
    column of their own.
    """
    apart = {e for e in blocks if e.kind == "paragraph" and all(map(_is_number, e.lines))}
    lines = [line for e in blocks if e not in apart and e.kind != "table" for line in e.lines]
    for block in blocks:
        if block in apart:
            block.lines = [number for number in block.lines if not _join(number, lines)]
        if block.lines or block.rows:
            yield block


def _is_number(line: Line) -> bool:
    return bool(_NUMBER.fullmatch(line.text))


def _join(number: Line, lines: Iterable[Line]) -> bool:
    """Put a number on the nearest line at its height, and return whether there is one."""
    level = (line for line in lines if are_level(line.items[0], number.items[0]))
    nearest = min(level, key=lambda line: abs(line.left - number.left), default=None)
    if nearest:
        nearest.add(*number.items)
    return nearest is not None


def with_stray_rows(blocks: Iterable[Block]) -> list[Block]:
    """Return a page's blocks, with those that fit the table beside them made part of it."""
    kept: list[Block] = []
    for block in blocks:
        while block.kind == "table" and kept and (rows := _as_rows(kept[-1], block)):
            block.rows[:0], block.lines[:0] = rows, kept.pop().lines
            block.has_header = True
        if kept and kept[-1].kind == "table" and (rows := _as_rows(block, kept[-1])):
            kept[-1].rows += rows
            kept[-1].lines += block.lines
        else:
            kept.append(block)
    return kept


def _as_rows(block: Block, table: Block) -> list[Row]:
    """Return a block's lines as rows, if it touches the table and each has a cell per column."""
    if block.kind not in ("heading", "paragraph") or not table.lines:
        return []
    first, last = block.lines[0], block.lines[-1]
    step = max(first.top - table.lines[-1].top, table.lines[0].top - last.top)
    if not 0 < step < 2.5 * first.size or abs(first.size - table.lines[0].size) > 1:
        return []
    rows = [[[cell] for cell in line.cells()] for line in block.lines]
    return rows if all(len(row) == len(table.rows[0]) for row in rows) else []
