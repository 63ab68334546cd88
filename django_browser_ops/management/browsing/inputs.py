"""The files that people hand to ``browse``."""

import json
import sys
from pathlib import Path
from typing import Any, NamedTuple

import webencodings

from django_browser_ops.errors import InvalidInput

MAX_LIST_BYTES = 100_000_000
MAX_SCHEMA_BYTES = 2_000_000


class Line(NamedTuple):
    number: int
    text: str


def read_urls(path: str) -> list[Line]:
    """The lines of a list, without blank ones and comments. ``-`` is standard input."""
    text, _ = webencodings.decode(_read("--urls", path, MAX_LIST_BYTES), "utf-8")
    lines = (Line(number, line.strip()) for number, line in enumerate(text.splitlines(), 1))
    return [line for line in lines if line.text and not line.text.startswith("#")]


def read_schema(path: str) -> Any:
    content = _read("--schema", path, MAX_SCHEMA_BYTES)
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"--schema: {path} is not JSON: {error}.") from None


def _read(flag: str, path: str, limit: int) -> bytes:
    try:
        if path == "-":
            content = sys.stdin.buffer.read(limit + 1)
        else:
            with Path(path).expanduser().open("rb") as file:
                content = file.read(limit + 1)
    except OSError as error:
        raise InvalidInput(f"{flag}: {path} cannot be read: {error.strerror}.") from None
    if len(content) > limit:
        raise InvalidInput(f"{flag}: {path} is larger than the limit of {limit:,} bytes.")
    return content
