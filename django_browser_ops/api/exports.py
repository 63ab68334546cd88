"""A crawl's results as the lines of a file, for the terminal and the admin's downloads."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest
from typing import Any

from django.db.models import QuerySet

from django_browser_ops.db.batches import rows_in_batches
from django_browser_ops.models import Crawl
from django_browser_ops.models.stored_result import decompress
from django_browser_ops.values.result import Result

MAX_CELL_CHARS = 32_000
"""Excel's limit is 32,767, and that of Python's ``csv`` 131,072."""

_PAGE_COLUMNS = ("page_url", "page_status", "page_error", "page_warnings")
_URL_COLUMNS = ("url", "kind", "state", "cause", "http_status", "final_url", "message", "warnings")
# Without a byte-order mark, Excel reads a file in the system's old encoding.
_BOM = "\ufeff"
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?(e[+-]?\d+)?\Z)(\s*[=+\-@＝＋－＠]|[\t\r])")


def records(job: Crawl) -> Iterator[dict[str, Any]]:
    """Yield each page's result as JSON values, with the ``url`` that was asked for."""
    for url, result in job.results_by_url():
        yield {"url": url} | result.to_dict()


def json_lines(job: Crawl) -> Iterator[str]:
    for record in records(job):
        yield json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def csv_lines(job: Crawl) -> Iterator[str]:
    """Yield a header, and then a row for each page, or for each item if the pages hold lists."""
    columns, items_of = _table_of(job.request.schema)
    # The final URL is last, so that the other columns keep their places for programs that count.
    yield _BOM + _line([*_PAGE_COLUMNS, *columns, "page_final_url"])
    for url, result in job.results_by_url():
        items = [] if result.data is None else items_of(result.data)
        for item in items or [{}]:
            cells = [*_page_cells(url, result), *map(item.get, columns), result.final_url]
            yield from _rows(url, cells)


def url_lines(pages: QuerySet[Any]) -> Iterator[str]:
    """Yield a header, and then a CSV row that says what became of each of a crawl's URLs."""
    yield _BOM + _line(_URL_COLUMNS)
    columns = ("url", "role", "state", "reason", "operation__stored_result__compressed")
    for *cells, stored in rows_in_batches(pages, *columns):
        ending = _ending_cells(decompress(stored)) if stored else [None] * 4
        yield _line(map(_text, [*cells, *ending]))


FORMATS = {"jsonl": json_lines, "csv": csv_lines}

# JSON allows these unescaped, but many programs that read lines break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}

_Items = Callable[[Any], list[dict[str, Any]]]


def _table_of(schema: dict[str, Any] | None) -> tuple[list[str], _Items]:
    """Return the columns for a schema, and a function from a page's data to its rows."""
    if schema is None:
        return ["title", "markdown"], lambda data: [data]
    if columns := _item_properties(schema):
        return columns, lambda data: [item or {} for item in data]
    if not (properties := schema.get("properties")):
        return ["value"], lambda data: [{"value": data}]
    lists = {name: found for name, each in properties.items() if (found := _item_properties(each))}
    if len(lists) != 1:
        return list(properties), lambda data: [data]
    [(name, inner)] = lists.items()
    outer = [each for each in properties if each != name]
    labels = {each: f"{name}.{each}" if each in outer else each for each in inner}
    return [*outer, *labels.values()], lambda data: [
        data | {label: (item or {}).get(each) for each, label in labels.items()}
        for item in data.get(name) or [None]
    ]


def _item_properties(schema: object) -> list[str]:
    items = schema.get("items") if isinstance(schema, dict) else None
    return list(items.get("properties", ())) if isinstance(items, dict) else []


def _page_cells(url: str, result: Result) -> tuple[str, ...]:
    error = f"{result.error.code}: {result.error.message}" if result.error else ""
    return url, result.status, error, " ".join(each.code for each in result.warnings)


def _ending_cells(result: Result) -> list[Any]:
    warnings = "\n".join(f"{each.code}: {each.message}" for each in result.warnings)
    message = result.error.message if result.error else ""
    return [result.http_status, result.final_url, message, warnings]


def _rows(url: str, values: list[Any]) -> Iterator[str]:
    """Yield a row, and then rows with the status ``continued`` for what its cells cannot hold."""
    parts = zip_longest(*(_parts(_text(value)) for value in values))
    yield _line(next(parts))
    for _, _, *rest in parts:
        yield _line([url, "continued", *rest])


def _parts(text: str) -> list[str]:
    # Excel counts a character outside the Basic Multilingual Plane twice.
    size = MAX_CELL_CHARS if max(text, default="") <= "\uffff" else MAX_CELL_CHARS // 2
    return [text[start : start + size] for start in range(0, len(text) or 1, size)]


def _line(texts: Iterable[str | None]) -> str:
    # A spreadsheet would run a page's text as a formula.
    cells = (f"'{text}" if text and _FORMULA.match(text) else text for text in texts)
    csv.writer(line := io.StringIO()).writerow(cells)
    return line.getvalue()


def _text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
