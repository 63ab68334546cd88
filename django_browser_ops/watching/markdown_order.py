"""Markdown in a form that stays the same when only sections, items, cards or rows move."""

import re
from itertools import groupby

from django_browser_ops.watching.amounts import is_amount

_HEADING = re.compile(r"^(?=#{1,6} )", re.MULTILINE)
_FENCED = re.compile(r"^(`{3,}).*?^\1", re.MULTILINE | re.DOTALL)
_ITEM = re.compile(r"[-*+] ")
_LINK = re.compile(r"\**\[.{1,2000}?\]\(")
_GROUP_ROW = re.compile(r"\|[^|]+\|(?: *\|)+$")


def unordered(markdown: str) -> list[tuple[list[str], list[list[str]]]]:
    """Return each section under its headings, with sections, items and rows in sorted order.

    A numbered list keeps its order.
    """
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
            blocks += _unordered_items(texts)
        else:
            blocks += _unordered_rows(texts) if kind == "row" else _unordered_cards(texts)
    return blocks


def _unordered_items(items: list[str]) -> list[list[str]]:
    """Sort a list's items. One that is only an amount stays behind the one before it."""
    groups: list[list[str]] = []
    for item in items:
        if not (groups and is_amount(item)):
            groups.append([])
        groups[-1].append(item)
    return sorted(groups)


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
