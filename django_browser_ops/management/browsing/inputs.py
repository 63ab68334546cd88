"""Reading the URL list and the schema file that a command is given."""

import csv
import io
import json
import re
import sys
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.tables import NoUrlColumn, url_column
from django_browser_ops.values.urls import complete_url, parse_url

STDIN = "-"
MAX_LINES = 1_000_000
MAX_LIST_BYTES = 100_000_000
MAX_SCHEMA_BYTES = 2_000_000

_COMMENT = re.compile(r"(?:^|\s)#.*")
# The URL parser would drop a tab and encode a space, and so visit a page that nobody meant.
_SECOND_VALUE = re.compile(r"\t|\shttps?://", re.I)


class Line(NamedTuple):
    """One line of a URL list, with its number in the file."""

    number: int
    text: str

    def url(self) -> str:
        name = f"line {self.number}"
        if "\ufffd" in self.text:
            raise InvalidInput(f"{name} is not UTF-8 text. Save the list as UTF-8.")
        if _SECOND_VALUE.search(self.text):
            raise InvalidInput(f"{name} has more than one value. Give each URL a line to itself.")
        return parse_url(complete_url(self.text), field=name).href


def read_urls(path: str) -> list[Line]:
    """Return the URLs of a list or of a table's ``url`` column, without blanks and comments."""
    # Not splitlines(), which breaks at more characters than an editor counts lines by.
    text = io.StringIO(_read("--urls", path, MAX_LIST_BYTES), newline=None)
    rows = list(islice(text, MAX_LINES + 1))
    if len(rows) > MAX_LINES:
        raise InvalidInput(f"--urls: {path} has more than the limit of {MAX_LINES:,} lines.")
    try:
        cells = url_column(rows) or enumerate((_COMMENT.sub("", row) for row in rows), 1)
        lines = [Line(number, cell.strip()) for number, cell in cells if cell.strip()]
    except (NoUrlColumn, csv.Error) as error:
        raise InvalidInput(f"--urls: {path} cannot be read as a table: {error}.") from None
    if not lines:
        raise InvalidInput("No URL was given: the list is empty.")
    return lines


def read_schema(path: str) -> dict[str, Any]:
    text = _read("--schema", path, MAX_SCHEMA_BYTES)
    if "\ufffd" in text:
        raise InvalidInput(f"--schema: {path} is not UTF-8 text. Save it as UTF-8.")
    try:
        schema = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"--schema: {path} is not JSON: {error}.") from None
    if not isinstance(schema, dict):
        raise InvalidInput(f"--schema: {path} must hold a JSON object.")
    return schema


def _read(flag: str, path: str, limit: int) -> str:
    try:
        if path == STDIN:
            content = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).expanduser().open("rb") as file:
                content = file.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"{flag}: {path} cannot be read: {error.strerror}.") from None
    if len(content) > limit:
        raise InvalidInput(f"{flag}: {path} is larger than the limit of {limit:,} bytes.")
    return webencodings.decode(content, "utf-8")[0]
