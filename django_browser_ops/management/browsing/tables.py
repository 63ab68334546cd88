"""Finding the URLs in a table that a spreadsheet saved."""

import csv
import re
from collections.abc import Iterator

MAX_TITLE_ROWS = 10
"""How many rows, such as a report's title and date, may stand above the header."""

_DELIMITERS = ",;\t"
_BEFORE_THE_HEADER = re.compile(r"[\s,;]*$|sep=.$|# ", re.IGNORECASE)
_LIKE_A_URL = re.compile(r"\w[.:]\w|//|localhost")


class NoUrlColumn(ValueError):
    """The first row names several columns, and none of them ``url``."""


def url_column(rows: list[str]) -> Iterator[tuple[int, str]] | None:
    """Return each cell under the heading ``url`` with its line's number, or ``None`` for a list."""
    start = next((n for n, row in enumerate(rows) if not _BEFORE_THE_HEADER.match(row)), None)
    if start is None:
        return None
    first = rows[start]
    for number, row in enumerate(rows[start : start + MAX_TITLE_ROWS + 1], start):
        for delimiter in _DELIMITERS:
            if "url" in (name.strip(' "\n').casefold() for name in row.split(delimiter)):
                return _cells(rows, number, delimiter)
        if "//" in row:  # No URL is passed over as a title.
            break
    if set(first.strip()) & set(_DELIMITERS) and not _LIKE_A_URL.search(first):
        raise NoUrlColumn(f"no column is named url in {first.strip()!r:.100}")
    return None


def _cells(rows: list[str], start: int, delimiter: str) -> Iterator[tuple[int, str]]:
    reader = csv.reader(rows[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    names = [name.strip().casefold() for name in next(reader)]
    if "url" not in names:
        raise NoUrlColumn("no column is named url")
    column = names.index("url")
    for cells in reader:
        # In a table of one column, a comma that nobody quoted is part of the URL.
        cell = delimiter.join(cells) if len(names) == 1 else "".join(cells[column : column + 1])
        yield start + reader.line_num, cell
