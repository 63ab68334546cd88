"""Finds the blocks of a markdown text in one pass: headings, code, tables and other text."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

MAX_HEADING_LENGTH = 500

Kind = Literal["heading", "code", "table", "text"]

# The marks of the quotes and list items that a line is in.
_PREFIX = re.compile(r"(?:[ >]|[-*+] |[0-9]{1,9}[.)] )*+")
_MARKER = re.compile(r"[^ >]")
_HEADING = re.compile(r"#{1,6}(?= +\S)")
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_TABLE_RULE = re.compile(r"\|(?: *:?-+:? *\|)+ *")
_INLINE = re.compile(
    r"""
      \\(?P<escaped>[!-/:-@\[-`{-~])
    | (?P<ticks>`++)(?P<code>.+?)(?P=ticks)
    | !?\[(?P<label>(?:\\.|[^\[\]\\]|\[[^\[\]]*\])*+)\]\((?:[^()\s]|\([^()\s]*\))*+\)
    | (?P<entity>&\#?\w{1,32};)
    | (?<!\ )\*+ | \*+(?!\ ) | ~~
    """,
    re.VERBOSE,
)
_PERMALINK_SIGNS = "¶§#🔗⚓\u200b\ufe0f "


@dataclass(frozen=True, slots=True, kw_only=True)
class Block:
    """Lines of markdown that belong together.

    Attributes:
        kind: What the lines are. Each list item and each paragraph is a ``"text"`` block.
        lines: The lines, with the marks of the quotes and lists around them.
        number: The index of the first line in the whole text.
        gap: What stood between the previous block and this one.
        indent: How many of the first line's spaces are there only because it is in a list.
    """

    kind: Kind
    lines: list[str]
    number: int
    gap: str
    indent: int

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def level(self) -> int:
        """A heading's level, from 1 to 6."""
        return parted(self.lines[0])[1].index(" ")

    @property
    def title(self) -> str:
        """A heading's words, without markup or a permalink."""
        source = parted(self.lines[0])[1][self.level :][: 4 * MAX_HEADING_LENGTH]
        return " ".join(_INLINE.sub(_plain, source).split())[:MAX_HEADING_LENGTH]

    def outdented(self, spaces: int) -> Self:
        lines = [line.removeprefix(" " * spaces) for line in self.lines]
        return replace(self, lines=lines, indent=self.indent - spaces)


def parted(line: str) -> tuple[str, str]:
    """Return the marks of a line's quotes and list items, and the rest of the line."""
    rest = _PREFIX.sub("", line, count=1)
    return line[: len(line) - len(rest)], rest


def continued(prefix: str) -> str:
    """Return the prefix of the later lines of a block whose first line has this one."""
    return _MARKER.sub(" ", prefix)


def blocks_of(markdown: str) -> Iterator[Block]:
    """Yield the blocks in order. A code block that the text leaves open is closed."""
    lines = markdown.replace("\r\n", "\n").split("\n")
    start, previous_end, in_list = 0, 0, False
    while start < len(lines):
        if _is_blank(lines[start]):
            start += 1
            continue
        kind = _kind_at(lines, start)
        taken = _code(lines, start) if kind == "code" else lines[start : _end(lines, start, kind)]
        indent = len(taken[0]) - len(taken[0].lstrip(" "))
        in_list = _starts_item(taken[0]) or (in_list and indent > 0)
        gap = "\n".join(["", *lines[previous_end:start], ""])
        yield Block(kind=kind, lines=taken, number=start, gap=gap, indent=indent if in_list else 0)
        start = previous_end = start + len(taken)


def _is_blank(line: str) -> bool:
    return not line.replace(">", "").strip()


def _starts_item(line: str) -> bool:
    return bool(_MARKER.search(parted(line)[0]))


def _kind_at(lines: list[str], index: int) -> Kind:
    rest = parted(lines[index])[1]
    if _HEADING.match(rest):
        return "heading"
    if _FENCE.match(rest):
        return "code"
    is_row = rest.startswith("|") and index + 1 < len(lines)
    return "table" if is_row and _TABLE_RULE.fullmatch(parted(lines[index + 1])[1]) else "text"


def _end(lines: list[str], start: int, kind: Kind) -> int:
    """Return the index of the line after a heading, a table or a text block."""
    end = start + 1
    while kind != "heading" and end < len(lines):
        line = lines[end]
        if _is_blank(line) or _starts_item(line):
            break
        if not (parted(line)[1].startswith("|") if kind == "table" else _is_text(lines, end)):
            break
        end += 1
    return end


def _is_text(lines: list[str], index: int) -> bool:
    return _kind_at(lines, index) == "text"


def _code(lines: list[str], start: int) -> list[str]:
    """Return the lines of a code block, with both of its fences."""
    prefix, rest = parted(lines[start])
    fence = rest[: len(rest) - len(rest.lstrip(rest[0]))]
    for end in range(start + 1, len(lines)):
        marks, text = parted(lines[end].rstrip())
        is_as_deep = marks.count(">") == prefix.count(">") and len(marks) < len(prefix) + 4
        is_fence = text.startswith(fence) and not text.strip(fence[0])
        if is_fence and is_as_deep and not _MARKER.search(marks):
            return lines[start : end + 1]
    return [*lines[start:], continued(prefix) + fence]


def _plain(found: re.Match[str]) -> str:
    if (label := found["label"]) is not None:
        return _INLINE.sub(_plain, label) if label.strip(_PERMALINK_SIGNS) else ""
    return found["escaped"] or found["code"] or html.unescape(found["entity"] or "")
