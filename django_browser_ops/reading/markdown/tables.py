"""Tells data tables from layout tables, and renders data tables with their columns aligned."""

from collections.abc import Callable, Container, Iterator
from itertools import islice

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MAX_SPANNED_COLUMNS = 64
MAX_REPEATED_CHARS = 200
MAX_INNER_NODES = 200

_CELL_ROLES = {"cell", "columnheader", "gridcell", "rowheader"}
_SPANS = {"aria-colspan", "aria-rowspan", "colspan", "rowspan"}
_PAGE_PARTS = ("table", "pre", "h1", "h2", "blockquote", "iframe")


def is_table(element: Element) -> bool:
    return element.tag == "table" or element.get("role") in ("table", "grid", "treegrid")


def data_rows(snapshot: Snapshot, table: Element, skip: Container[Element]) -> list[list[Element]]:
    """Return the cells of each row, or nothing if the table is better read as running text."""
    if tree.role_of(table) in ("none", "presentation"):
        return []
    rows = []
    for row in _parts(snapshot, table, skip, is_row):
        if isinstance(row, str):
            return []
        found = list(_parts(snapshot, row, skip, _is_cell))
        cells = [cell for cell in found if not isinstance(cell, str)]
        if len(cells) < len(found):
            return []
        # A cell that cannot be seen still holds its column.
        if any(cell.get(tree.HIDDEN) == "unseen" for cell in row):
            cells = [cell for cell in row if _is_cell(cell) and cell.get(tree.HIDDEN) != "none"]
        rows.append(cells)
    if max(map(len, rows), default=0) < 2:
        return []
    # A browser draws the first head at the top and the first foot last, wherever they are written.
    places = {table.find("thead"): -1, table.find("tfoot"): 1, None: 0}
    rows.sort(key=lambda cells: places.get(_section_of(cells[0]), 0) if cells else 0)
    headed = table.find("thead") is not None or any(cell.tag == "th" for cell in rows[0])
    return rows if headed or not _arranges_page(snapshot, table, rows) else []


def _arranges_page(snapshot: Snapshot, table: Element, rows: list[list[Element]]) -> bool:
    """Return whether a table holds parts of a page. Small tables in a regular grid are values."""
    is_grid = len(rows) > 1 and len(set(map(len, rows))) == 1
    return any(
        not (is_grid and part.tag == "table" and _is_small(snapshot, part))
        for part in table.iterdescendants(*_PAGE_PARTS)
    )


def _is_small(snapshot: Snapshot, table: Element) -> bool:
    nodes = list(islice(snapshot.walk(table), MAX_INNER_NODES))
    has_links = any(not isinstance(node, str) and node.tag == "a" for node in nodes)
    is_whole = len(nodes) < MAX_INNER_NODES
    return is_whole and not has_links and len(tree.text_of(nodes)) <= MAX_REPEATED_CHARS


def table_lines(rows: list[list[Element]], render: Callable[[Element], str]) -> list[str]:
    grid = [row for row in _grid(rows, render) if any(row)]
    if not grid:
        return []
    width = max(map(len, grid))
    header = grid[0] + [""] * (width - len(grid[0]))
    body = [row + [""] * (min(width, MAX_SPANNED_COLUMNS) - len(row)) for row in grid[1:]]
    return [f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *body]]


def _grid(rows: list[list[Element]], render: Callable[[Element], str]) -> Iterator[list[str]]:
    """Yield each row's texts. A merged cell repeats in its rows, in its first column only."""
    hanging: dict[int, tuple[int, str]] = {}  # By column: the last row that it covers, its text.
    section = None
    for number, cells in enumerate(rows):
        if cells and (parent := _section_of(cells[0])) is not section:
            hanging, section = {}, parent
        above = {column: text for column, (last, text) in hanging.items() if last >= number}
        row: list[str] = []
        for cell in cells:
            while len(row) in above:
                row.append(above[len(row)])
            text = render(cell).replace("|", r"\|")
            if not may_span(cell):
                row.append(text)
                continue
            width = min(span_of(cell, "colspan"), MAX_SPANNED_COLUMNS - len(row))
            height = span_of(cell, "rowspan") or len(rows)
            for part in [text, *[""] * (width - 1)]:
                if height > 1 and len(row) < MAX_SPANNED_COLUMNS:
                    repeated = part if len(part) <= MAX_REPEATED_CHARS else ""
                    hanging[len(row)] = (number + height - 1, repeated)
                row.append(part)
        yield row + [above.get(i, "") for i in range(len(row), max(above, default=-1) + 1)]


def _section_of(cell: Element) -> Element | None:
    return next(cell.iterancestors("thead", "tbody", "tfoot"), None)


def may_span(cell: Element) -> bool:
    return not _SPANS.isdisjoint(cell.keys())


def span_of(cell: Element, name: str) -> int:
    value = (cell.get(name) or cell.get(f"aria-{name}", "")).strip()
    return int(value[:6]) if value.isdecimal() else 1


def _parts(
    snapshot: Snapshot, parent: Element, skip: Container[Element], wanted: Callable[[Element], bool]
) -> Iterator[Element | str]:
    """Yield the outermost wanted elements, and any text that lies outside them."""
    pending = snapshot.content(parent)[::-1]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            if not node.isspace():
                yield node
        elif node in skip or node.tag == "caption":
            continue
        elif wanted(node):
            yield node
        else:
            pending += snapshot.content(node)[::-1]


def is_row(element: Element) -> bool:
    return element.tag == "tr" or element.get("role") == "row"


def _is_cell(element: Element) -> bool:
    return element.tag in ("td", "th") or element.get("role") in _CELL_ROLES
