"""Reads a table as records under labelled columns, with its merged cells spread out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile, zip_longest

from django_browser_ops.reading.markdown.tables import data_rows, is_row, may_span, span_of
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MAX_COLUMNS = 200
MAX_HEADER_ROWS = 4

Cells = list[Element | None]

# The whole cell must match, since "Total Recall" is a film.
_TOTAL = re.compile(
    r"(?:(?:grand|order|sub)[ -]?)?(?:totals?|totale|totaal|sum|summe|gesamt(?:summe)?|razem"
    r"|zwischensumme|sous-total|итого|всего|合計|合计|总计|합계)(?: due| amount)?\W*(?:\(.*\)\W*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Grid:
    """A table's records, each keyed by its element, and each column's labels from the top down."""

    labels: list[list[str]]
    records: dict[Element, Cells]
    has_marked_header: bool


def grids_of(snapshot: Snapshot, table: Element) -> Iterator[Grid]:
    """Yield a table read by rows, and then by columns, which is how comparisons are laid out."""
    found = [cells for cells in data_rows(snapshot, table, ()) if cells]
    rows = [
        (row, cells)
        for row, cells in zip(map(_row_of, found), _spread(found), strict=True)
        if len(set(cells)) > 1 and _section(row).tag != "tfoot"
    ]
    if len(rows) < 2:
        return
    yield _by_rows(snapshot, rows)
    if len(rows) <= MAX_COLUMNS:
        yield _by_columns(snapshot, [cells for _, cells in rows])


def _by_rows(snapshot: Snapshot, rows: list[tuple[Element, Cells]]) -> Grid:
    marked = list(takewhile(lambda row: _is_header(snapshot, *row), rows[:MAX_HEADER_ROWS]))
    first = rows[0][1]
    # A header of plain cells has two rows if its cells span both columns and rows.
    is_tiered = len(set(first)) < len(first) and bool(set(first) & set(rows[1][1]))
    depth = len(marked) if 0 < len(marked) < len(rows) else 1 + is_tiered
    header = [_texts(snapshot, cells) for _, cells in rows[:depth]]
    labels = [list(dict.fromkeys(filter(None, column))) for column in zip_longest(*header)]
    records = {
        row: cells
        for row, cells in rows[depth:]
        if (texts := _texts(snapshot, cells)) not in header and not _is_total(texts)
    }
    return Grid(labels, records, bool(marked))


def _by_columns(snapshot: Snapshot, rows: list[Cells]) -> Grid:
    first, *others = map(list, zip_longest(*rows))
    labels = [[text] if text else [] for text in _texts(snapshot, first)]
    records = {
        cells[0]: cells
        for cells in others
        if cells[0] is not None and not _is_total(_texts(snapshot, cells[:1]))
    }
    # A table with one column of values describes one thing and is not a list.
    is_marked = all(cell is not None and cell.tag == "th" for cell in first[1:])
    return Grid(labels, records if len(records) > 1 else {}, is_marked)


def _spread(rows: list[list[Element]]) -> Iterator[Cells]:
    hanging: dict[int, tuple[int, Element]] = {}  # By column: the last row covered, and the cell.
    section = None
    for number, cells in enumerate(rows):
        if (parent := _section(_row_of(cells))) is not section:
            hanging, section = {}, parent
        hanging = {column: held for column, held in hanging.items() if held[0] >= number}
        if not hanging and not any(map(may_span, cells)):
            yield list(cells[:MAX_COLUMNS])
            continue
        column = 0
        for cell in cells:
            while column in hanging:
                column += 1
            end = min(column + max(span_of(cell, "colspan"), 1), MAX_COLUMNS)
            last = number + (span_of(cell, "rowspan") or len(rows)) - 1
            hanging |= dict.fromkeys(range(column, end), (last, cell))
            column = end
        yield [hanging[i][1] if i in hanging else None for i in range(max(hanging) + 1)]


def _row_of(cells: list[Element]) -> Element:
    around = cells[0].iterancestors()
    return next(filter(is_row, around), cells[0])


def _section(row: Element) -> Element:
    parent = row.getparent()
    return row if parent is None else parent


def _is_header(snapshot: Snapshot, row: Element, cells: Cells) -> bool:
    filled = [cell for cell in cells if cell is not None and snapshot.text(cell)]
    return _section(row).tag == "thead" or all(
        cell.tag == "th" or tree.role_of(cell) == "columnheader" for cell in filled
    )


def _texts(snapshot: Snapshot, cells: Cells) -> list[str]:
    texts = {
        cell: snapshot.text(cell)
        for cell in set(cells)
        if cell is not None and tree.is_visible(cell)
    }
    return ["" if cell is None else texts.get(cell, "") for cell in cells]


def _is_total(texts: list[str]) -> bool:
    return bool(_TOTAL.fullmatch(next(filter(None, texts), "")))
