"""Finding the URLs in a table that a spreadsheet saved, by its header or else by what it holds."""

import csv
import re
from collections.abc import Iterator

MAX_TITLE_ROWS = 10
"""How many rows, such as a report's title and date, may stand above the header."""

_SAMPLED_ROWS = 200
_DELIMITERS = "\t;,"
_BEFORE_THE_HEADER = re.compile(r"[\s,;]*$|sep=.$|# ", re.IGNORECASE)
_URL = re.compile(
    r"https?://\S.*|(?:(?:[^\W_][\w-]*\.)+[^\W\d_]{2,}|localhost|[\d.]{7,15})(?:[:/?#]\S*)?",
    re.IGNORECASE,
)
_URL_HEADING = re.compile(r"urls?|links?|web ?(?:site|page|address)s?|address(?:es)?|adresse")
_COMMENT = re.compile(r"\s#\s.*")
# After a comma, what a URL does not go on with, and what only a URL does.
_LIKE_A_CELL = re.compile(r"|.*\s.*|https?://.*|[$€£]\d.*|\d+%|\d\d?/\d\d?/\d{4}")
_LIKE_MORE_URL = re.compile(r"_.*|.*(?:[/&=?]|%[\dA-F]{2}|\.html?|\.php).*")
_WORD = re.compile(r"[^\W\d_][\w'.-]*")
_PRICE = re.compile(r"\d+[.,]\d\d")


class NoUrlColumn(ValueError):
    """The rows are a table, or may be one, and it is not clear which column holds the URLs."""


def url_column(rows: list[str]) -> Iterator[tuple[int, str]] | None:
    """Return each URL of a table with its line's number, or ``None`` for a plain list."""
    filled = [n for n, row in enumerate(rows[:_SAMPLED_ROWS]) if not _BEFORE_THE_HEADER.match(row)]
    titles = []
    for number in filled[: MAX_TITLE_ROWS + 1]:
        for delimiter in _DELIMITERS:
            if "url" in (names := _names(rows[number], delimiter)):
                return _cells(rows, number + 1, delimiter, names.index("url"), len(names))
        cells = (cell for delimiter in _DELIMITERS for cell in _split(rows[number], delimiter))
        # No URL is passed over as a title, not even a mistyped one.
        if "//" in rows[number] or any(map(_URL.fullmatch, cells)):
            break
        titles.append(number)
    if not (data := [rows[number] for number in filled[len(titles) :]]):
        if titles and set(first := rows[titles[0]].strip()) & set(_DELIMITERS):
            raise NoUrlColumn(f"no column is named url in {first!r:.100}")
        return None
    header, start = rows[titles[-1]] if titles else "", filled[len(titles)]
    for delimiter in _DELIMITERS:
        table = [_split(_COMMENT.sub("", row), delimiter) for row in data]
        if 2 * sum(len(cells) > 1 for cells in table) > len(table):
            names = _names(header, delimiter)
            if len(names) > 1 or _are_columns(table, data[0]):
                return _cells(rows, start, delimiter, _column_of_urls(table, names), len(table[0]))
    return _cells(rows, start, ",", 0, 1) if _is_heading(header) else None


def _is_heading(row: str) -> bool:
    return bool(_URL_HEADING.search(row.casefold())) and not re.search(r"[:/.]\w", row)


def _split(row: str, delimiter: str) -> list[str]:
    cells = next(csv.reader([row[: csv.field_size_limit()]], delimiter=delimiter), [])
    return [cell.strip() for cell in cells]


def _names(row: str, delimiter: str) -> list[str]:
    return [name.strip('" ').casefold() for name in _split(row, delimiter)]


def _are_columns(table: list[list[str]], first_row: str) -> bool:
    """Return whether rows without a header have further columns, and not commas in their URLs."""
    rest = [cell for cells in table for cell in cells[1:]]
    if not any(_URL.fullmatch(cells[0]) for cells in table) or any(
        map(_LIKE_A_CELL.fullmatch, rest)
    ):
        return True
    if any(map(_LIKE_MORE_URL.fullmatch, rest)):
        return False
    if all(re.search(r"[=@][^/]*$", cells[0]) for cells in table if cells[1:]):
        return False  # A list in a parameter, or a place on a map.
    if any(map(_WORD.fullmatch, rest)) and any(map(_PRICE.fullmatch, rest)):
        return True
    raise NoUrlColumn(
        f"{first_row.strip()!r:.100} may be one URL or several columns. Add a first row that "
        "names each column, with url among them"
    )


def _column_of_urls(table: list[list[str]], names: list[str]) -> int:
    def count(column: int) -> int:
        return sum(bool(_URL.fullmatch("".join(cells[column : column + 1]))) for cells in table)

    counts = list(map(count, range(len(table[0]))))
    columns = [column for column, found in enumerate(counts) if 2 * found > max(counts)]
    named = [c for c in columns if _URL_HEADING.fullmatch("".join(names[c : c + 1]))]
    if len(chosen := named or columns) != 1:
        raise NoUrlColumn("several columns hold URLs. Name the one to read url, in a first row")
    return chosen[0]


def _cells(
    rows: list[str], start: int, delimiter: str, column: int, width: int
) -> Iterator[tuple[int, str]]:
    # In a table of one column, a comma that nobody quoted is part of the URL.
    delimiter = "," if width == 1 else delimiter
    reader = csv.reader(rows[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in reader:
        cell = ",".join(cells) if width == 1 else "".join(cells[column : column + 1])
        yield start + reader.line_num, cell
