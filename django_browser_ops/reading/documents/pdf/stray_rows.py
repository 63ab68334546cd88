"""Gives a table without rules the rows at its edges, which liteparse takes for other text."""

from collections.abc import Iterable

from django_browser_ops.reading.documents.pdf.blocks import Block, Row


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
