"""The real differences between two readings of a page. A new order is not one."""

import difflib
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from django_browser_ops.schemas.pointers import json_pointer

_HEADING = re.compile(r"^(?=#{1,6} )", re.MULTILINE)
_FENCED = re.compile(r"^(`{3,}).*?^\1", re.MULTILINE | re.DOTALL)
_ITEM = re.compile(r"([-*+]|\d+[.)]) ")
_LINK = re.compile(r"\**\[.{1,2000}?\]\(")
_GROUP_ROW = re.compile(r"\|[^|]+\|(?: *\|)+$")

Path = tuple[str | int, ...]


def markdown_diff(before: str, after: str, *, name: str = "") -> str:
    """Return a unified diff, or an empty string if only sections, items, cards or rows moved.

    Its header calls both sides ``name``, if that is given.
    """
    if _unordered(before) == _unordered(after):
        return ""
    old, new = before.splitlines(), after.splitlines()
    lines = difflib.unified_diff(old, new, name or "before", name or "after", lineterm="")
    return "\n".join([*lines, ""])


def data_diff(before: Any, after: Any, *, key: str | None = None) -> list[dict[str, Any]]:
    """Return the ``pointer``, ``before`` and ``after`` of each value that differs.

    A pointer leads into ``after``, or into ``before`` for what is gone. What is absent is ``None``.

    Args:
        before: The earlier data.
        after: The later data.
        key: The property that identifies a list's items. Without it, items that have no equal are
            paired in order.
    """
    return [
        {"pointer": json_pointer(path), "before": old, "after": new}
        for path, old, new in _differences(before, after, (), key)
    ]


def _differences(
    old: Any, new: Any, path: Path, key: str | None
) -> Iterator[tuple[Path, Any, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in {**new, **old}:
            yield from _differences(old.get(name), new.get(name), (*path, name), key)
    elif isinstance(old, list) and isinstance(new, list):
        for index, was, now in _paired(old, new, key):
            yield from _differences(was, now, (*path, index), key)
    elif _identity(old) != _identity(new):
        yield path, old, new


def _paired(old: list[Any], new: list[Any], key: str | None) -> Iterator[tuple[int, Any, Any]]:
    """Yield the index, the old item and the new one, for each item that has no equal."""
    gone, added = dict(enumerate(old)), dict(enumerate(new))
    for group in (_identity, lambda item: _key_of(item, key)):
        places: dict[Any, deque[int]] = defaultdict(deque)
        for index, item in gone.items():
            places[group(item)].append(index)
        for index, item in list(added.items()):
            if alike := places[group(item)]:
                yield index, gone.pop(alike.popleft()), added.pop(index)
    yield from ((index, None, item) for index, item in added.items())
    yield from ((index, item, None) for index, item in gone.items())


def _key_of(item: Any, key: str | None) -> str:
    return _identity(item.get(key)) if key and isinstance(item, dict) else ""


def _identity(value: Any) -> str:
    """Return a text that equal values share, whatever the order of their lists."""
    if isinstance(value, dict):
        present = (f"{name!r}:{_identity(v)}" for name, v in value.items() if v is not None)
        return f"{{{','.join(sorted(present))}}}"
    if isinstance(value, list):
        return f"[{','.join(sorted(map(_identity, value)))}]"
    return repr(int(value) if isinstance(value, float) and value.is_integer() else value)


def _unordered(markdown: str) -> list[tuple[list[str], list[list[str]]]]:
    """Return each section under its headings, with sections, items and rows in sorted order."""
    # On one line, nothing in a block of code is taken for a heading or an item.
    markdown = _FENCED.sub(lambda code: repr(code[0]), markdown)
    sections, above = [], dict[int, str]()
    for section in _HEADING.split(markdown):
        if level := len(section) - len(section.lstrip("#")):
            above = {each: title for each, title in above.items() if each < level}
            above[level] = section.partition("\n")[0]
        sections.append((list(above.values()), _unordered_blocks(section)))
    return sorted(sections)


def _unordered_blocks(section: str) -> list[list[str]]:
    entries: list[tuple[str, list[str]]] = []
    for line in filter(str.strip, section.splitlines()):
        if line.startswith(" ") and entries and entries[-1][0] == "item":
            entries[-1][1].append(line.strip())
        elif marker := _ITEM.match(line):
            entries.append(("item", [line[marker.end() :]]))
        else:
            entries.append(("row" if line.startswith("|") else "text", [line]))
    blocks = []
    for kind, run in groupby(entries, key=lambda entry: entry[0]):
        texts = ["\n".join(lines) for _, lines in run]
        if kind == "item":
            blocks.append(sorted(texts))
        else:
            blocks += _unordered_rows(texts) if kind == "row" else _unordered_cards(texts)
    return blocks


def _unordered_rows(rows: list[str]) -> list[list[str]]:
    """Sort a table's rows. If its first row has only one cell, each such row heads a group."""
    if len(rows) < 3 or not _GROUP_ROW.match(rows[2]):
        return [sorted(rows)]
    return list(map(sorted, _split_before(rows, _GROUP_ROW)))


def _unordered_cards(lines: list[str]) -> list[list[str]]:
    """Sort the cards among some paragraphs. A card starts with a link, and ends at the next."""
    start, *cards = _split_before(lines, _LINK)
    if len(cards) < 2:
        return [lines]
    # The longest card before it shows where the last one ends, and the rest of the page begins.
    size = max(map(len, cards[:-1]))
    cards[-1], end = cards[-1][:size], cards[-1][size:]
    return [start, *sorted(cards), end]


def _split_before(lines: list[str], start: re.Pattern[str]) -> list[list[str]]:
    groups: list[list[str]] = [[]]
    for line in lines:
        if start.match(line):
            groups.append([])
        groups[-1].append(line)
    return groups
