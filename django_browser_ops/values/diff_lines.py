"""A change's diff as a person reads it: lines in which the changed words are marked."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, Literal, NamedTuple

from django_browser_ops.values.matching import PatienceMatcher

KEPT_AROUND = 120
"""The characters of unchanged text that are shown on each side of a change."""
MAX_SEGMENT = 2_000

_WORD = re.compile(r"\d+(?:[.,:]\d+)+|[\u2e80-\u9fff]|\w+|\n|[^\S\n]+|.")
_PLAIN = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}

Mark = Literal["same", "removed", "added"]


class Segment(NamedTuple):
    """A run of a page's text. Escape it wherever it is shown."""

    mark: Mark
    text: str


Line = list[Segment]


def marked_lines(diff: str | list[dict[str, Any]]) -> Iterator[Line]:
    """Yield the lines of a unified diff, or one for each value of a diff of data."""
    lines = _text_lines(diff) if isinstance(diff, str) else map(_value_line, diff)
    return ([_shortened(each) for each in line] for line in lines)


def plain_text(lines: Iterable[Line]) -> str:
    """Return lines with ``[-removed-]`` and ``{+added+}`` words, as ``git diff`` can mark them."""
    return "\n".join("".join(_PLAIN[mark].format(text) for mark, text in line) for line in lines)


def name_of(entry: dict[str, Any]) -> str:
    """Return what a value in a diff of data is called: its item, then its property."""
    parts = [each.replace("~1", "/").replace("~0", "~") for each in entry["pointer"].split("/")[1:]]
    indexes = [place for place, part in enumerate(parts) if part.isdigit()]
    if "item" in entry and indexes:
        parts[: indexes[-1] + 1] = [str(entry["item"])]
    elif indexes:
        parts = [f"item {int(each) + 1}" if each.isdecimal() else each for each in parts]
    return " › ".join(parts) or "value"


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _value_line(entry: dict[str, Any]) -> Line:
    line = [Segment("same", f"{name_of(entry)}: ")]
    if entry["before"] is not None:
        line.append(Segment("removed", as_text(entry["before"])))
    if entry["after"] is not None:
        line += [Segment("same", " → ")] * (len(line) - 1)
        line.append(Segment("added", as_text(entry["after"])))
    return line


def _text_lines(diff: str) -> Iterator[Line]:
    for is_changed, run in groupby(diff.splitlines()[3:], lambda line: line.startswith(("+", "-"))):
        lines = [line for line in run if line[1:].strip()]
        if not is_changed:
            yield from ([Segment("same", "…" if each[0] == "@" else each[1:])] for each in lines)
            continue
        old, new = ([each[1:] for each in lines if each[0] == sign] for sign in "-+")
        if len(old) == len(new):
            yield from map(_marked_words, old, new)
        else:
            yield from _split(_marked_words("\n".join(old), "\n".join(new)))


def _marked_words(before: str, after: str) -> Line:
    old, new = _WORD.findall(before), _WORD.findall(after)
    line: Line = []
    removed, added = list[str](), list[str]()
    for tag, i, i_end, j, j_end in PatienceMatcher(old, new).get_opcodes():
        # A space between two changed words is part of one change.
        if tag == "equal" and not ((removed or added) and old[i:i_end] == [" "]):
            line += [Segment("removed", "".join(removed)), Segment("added", "".join(added))]
            line.append(Segment("same", "".join(old[i:i_end])))
            removed, added = [], []
        else:
            removed += old[i:i_end]
            added += new[j:j_end]
    line += [Segment("removed", "".join(removed)), Segment("added", "".join(added))]
    return [each for each in line if each.text]


def _split(segments: Line) -> Iterator[Line]:
    lines: list[Line] = [[]]
    for mark, text in segments:
        for number, part in enumerate(text.split("\n")):
            lines += [[]] * bool(number)
            lines[-1] += [Segment(mark, part)] * bool(part)
    return filter(None, lines)


def _shortened(segment: Segment) -> Segment:
    kept, text = KEPT_AROUND if segment.mark == "same" else MAX_SEGMENT // 2, segment.text
    if len(text) <= 2 * kept + 3:
        return segment
    return Segment(segment.mark, f"{text[:kept]} … {text[-kept:]}")
