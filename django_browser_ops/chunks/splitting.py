"""Splits a block that is too long for one chunk into pieces that are valid markdown."""

import re
from collections.abc import Iterable, Iterator

from django_browser_ops.chunks.blocks import Block, continued, parted

# Where text is cut, from the best place to the worst: a line's end, a sentence's, a word's.
_BREAKS = [re.compile(each) for each in (r"\n", r"[.!?] |[。！？]", r"\s")]
_LINK_OR_CODE = re.compile(r"!?\[[^\[\]\n]*+\]\([^\s\[]*\)|`[^`\n]++`")
_BLOCK_MARK = re.compile(r"[#>|]|[-*+] |[0-9]{1,9}[.)] |```|~~~")
_CELL = re.compile(r"((?:\\.|[^|\\])*+\\?)(?:\||$)")


def split_block(block: Block, limit: int) -> list[str]:
    """Return the block in pieces of at most ``limit`` characters.

    If the limit leaves no room beside the fences or a table's bars, the block is cut as text.
    """
    split = {"code": _split_code, "table": _split_table}.get(block.kind)
    pieces = split(block.lines, limit) if split else []
    return [*pieces[:1], *map(_outdented, pieces[1:])] or split_text(block.text, limit)


def _outdented(piece: str) -> str:
    """Return a piece without the indent of a list item whose marker is in an earlier piece."""
    indent = " " * (len(piece) - len(piece.lstrip(" ")))
    return "\n".join(line.removeprefix(indent) for line in piece.split("\n"))


def split_text(text: str, limit: int) -> list[str]:
    pieces, start = [], 0
    while len(text) - start > limit:
        end = start + _cut(text[start : start + 2 * limit], limit)
        pieces.append(text[start:end])
        start = end
    return [piece.strip() for piece in (*pieces, text[start:]) if piece.strip()]


def _cut(text: str, limit: int) -> int:
    """Return the best place within the limit to end a piece, outside links and inline code."""
    spans = [found.span() for found in _LINK_OR_CODE.finditer(text)]
    inside = {place for start, end in spans for place in range(start + 1, end)}
    for pattern in _BREAKS:
        earliest = 0 if pattern is _BREAKS[-1] else limit // 2
        for end in reversed([found.end() for found in pattern.finditer(text, earliest, limit)]):
            # In the middle of a line, "# " is text. At the start of a piece it would be a heading.
            if end not in inside and (text[end - 1] == "\n" or not _BLOCK_MARK.match(text, end)):
                return end
    before_link = next((start for start, end in spans if start < limit < end), 0)
    return before_link or text.rfind(" ", 0, limit) + 1 or limit


def _split_code(lines: list[str], limit: int) -> list[str]:
    opening, *code, closing = lines
    prefix, fence = parted(opening)
    indent = continued(prefix)
    room = limit - len(opening) - len(closing) - 2
    if room <= len(indent):
        return []
    width = room - len(indent)
    wrapped: list[str] = []
    for line in code:
        text = line.removeprefix(indent)
        parts = (indent + text[start : start + width] for start in range(0, len(text), width))
        wrapped += [line] if len(line) <= room else parts
    return [
        "\n".join([indent + fence if index else opening, *group, closing])
        for index, group in enumerate(_groups(wrapped, room))
    ]


def _split_table(lines: list[str], limit: int) -> list[str]:
    prefix, header = parted(lines[0])
    indent, rule, rows = continued(prefix), lines[1], lines[2:]
    columns = rule.count("|") - 1
    empty = _row([""] * columns)
    if len(lines[0]) + len(rule) + len(indent + empty) + 2 >= limit or not rows:
        # The header is too long to repeat, so it becomes a row under an empty one.
        header, rows = empty, [indent + header, *rows]
    room = limit - len(prefix + header) - len(rule) - 2
    if (width := room - len(indent + empty)) < 1:
        return []
    wrapped: list[str] = []
    for row in rows:
        parts = (indent + part for part in _split_row(parted(row)[1], columns, width))
        wrapped += [row] if len(row) <= room else parts
    return [
        "\n".join([(indent if index else prefix) + header, rule, *group])
        for index, group in enumerate(_groups(wrapped, room))
    ]


def _split_row(row: str, columns: int, width: int) -> Iterator[str]:
    """Yield rows with at most ``width`` characters in their cells, each text in its own column."""
    texts = _CELL.findall(row, 1)
    texts[columns - 1 :] = [" ".join(texts[columns - 1 :])]
    cells, left = [""] * columns, width
    for column, text in enumerate(texts):
        for piece in split_text(text.strip(), width):
            if cells[column] or len(piece) > left:
                yield _row(cells)
                cells, left = [""] * columns, width
            cells[column] = piece
            left -= len(piece)
    yield _row(cells)


def _row(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _groups(lines: Iterable[str], room: int) -> Iterator[list[str]]:
    """Yield runs of lines that have at most ``room`` characters when they are joined."""
    group: list[str] = []
    size = 0
    for line in lines:
        if group and size + len(line) > room:
            yield group
            group, size = [], 0
        group.append(line)
        size += len(line) + 1
    if group:
        yield group
