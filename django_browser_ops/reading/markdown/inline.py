"""Renders the text of one paragraph, with its links and emphasis."""

import re
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django_browser_ops.reading.markdown.escaping import (
    escape_task,
    escape_text,
    escape_url,
    fence_for,
)
from django_browser_ops.reading.snapshot.tree import collapse


class Style(NamedTuple):
    """The inline formatting of a run of text.

    ``link`` and ``image`` are URLs, or empty. A ``verbatim`` run is markdown already.
    """

    link: str = ""
    emphasis: tuple[str, ...] = ()
    code: bool = False
    image: str = ""
    verbatim: bool = False


Run = tuple[Style, str]

STRUCK = "~~"

_PLAIN = Style()
_style_of, _text_of = itemgetter(0), itemgetter(1)
_ENDS_CLAUSE = re.compile(r"(?<=[^\W_])[.,:;!?。，：；！？、]+$")


def render_line(runs: list[Run]) -> str:
    """Return the markdown of one line.

    Neighbouring runs are joined before escaping, since markup can be split across elements.
    """
    # Most lines are one text or one link, and white space after a link is trimmed anyway.
    (first, _), (last, ending) = runs[0], runs[-1]
    if len(runs) == 1 or (len(runs) == 2 and first.link and last == _PLAIN and ending.isspace()):
        line = collapse(_linked(runs[:1]))
    elif not any(style.link or style.emphasis for style, _ in runs):
        line = collapse(_literals(runs))
    else:
        parts: list[str] = []
        for _, group in groupby(runs, lambda run: run[0].link):
            _append(parts, _linked(list(group)))
        line = collapse("".join(parts))
    return line if first.verbatim else escape_task(line)


def _linked(runs: list[Run]) -> str:
    """Return the markdown of runs that all have the same link, or none."""
    text, link = _emphasised(runs, depth=0), runs[0][0].link
    return _wrap("[", text, f"]({escape_url(link)})") if link else text


def _emphasised(runs: list[Run], *, depth: int) -> str:
    if len(runs) == 1 and not runs[0][0].emphasis:
        return _literal(*runs[0])
    if not any(style.emphasis for style, _ in runs):
        return _literals(runs)
    parts: list[tuple[str, str]] = []
    for marks, group in groupby(runs, lambda run: run[0].emphasis[depth : depth + 1]):
        if marks:
            parts.append((marks[0], _emphasised(list(group), depth=depth + 1)))
        else:
            parts.append(("", _literals(group)))
    texts = ["", *(text for _, text in parts), ""]
    return "".join(
        _marked(mark, text, texts[index][-1:], texts[index + 2][:1]) if mark else text
        for index, (mark, text) in enumerate(parts)
    )


def _marked(mark: str, text: str, before: str, after: str) -> str:
    """Put emphasis marks around a text that stands between two characters.

    Markdown takes no mark for emphasis that has punctuation inside it and a letter outside it.
    """
    if mark == STRUCK and text.lstrip().startswith("~"):
        text = text.replace("~", "\\~", 1)
    opens = not (before.isalnum() and _is_punctuation(text[:1]))
    closes = not (after.isalnum() and _is_punctuation(text[-1:]))
    if opens and closes:
        return _wrap(mark, text, mark)
    if mark == STRUCK:  # It changes the meaning, so it is worth a space.
        return _wrap(mark, f"{'' if opens else ' '}{text}{'' if closes else ' '}", mark)
    if opens and (ending := _ENDS_CLAUSE.search(text)):
        return _wrap(mark, text[: ending.start()], mark) + ending[0]
    return text


def _is_punctuation(character: str) -> bool:
    return bool(character.strip()) and not character.isalnum()


def _literals(runs: Iterable[Run]) -> str:
    """Return the markdown of runs without their link and emphasis."""
    groups = groupby(runs, _style_of)
    return "".join([_literal(style, "".join(map(_text_of, same))) for style, same in groups])


def _literal(style: Style, text: str) -> str:
    if style.verbatim:
        return text
    if style.image:
        return f"![{escape_text(text, in_link=True)}]({escape_url(style.image)})"
    # At the start of a line, a bracket in a link's code could turn the link into a definition.
    if not style.code or (style.link and "]" in text):
        return escape_text(text, in_link=bool(style.link))
    fence = fence_for(text, shortest=1)
    padding = " " if "`" in text else ""
    return _wrap(fence + padding, text, padding + fence)


def _wrap(opening: str, text: str, closing: str) -> str:
    """Put marks around a text, and leave its outer spaces outside them."""
    if not (core := text.strip()):
        return text
    before = " " if text[0].isspace() else ""
    after = " " if text[-1].isspace() else ""
    return f"{before}{opening}{core}{closing}{after}"


def _append(parts: list[str], text: str) -> None:
    # "!" before a link would make it an image.
    if parts and text.startswith("[") and parts[-1].endswith("!"):
        parts[-1] = parts[-1][:-1] + "&#33;"
    parts.append(text)
