"""Telling a real change from our own, in a value that an earlier release has read.

A new reader may show more or less of a page, and lay it out differently. It does not put other
words or numbers in the same place, so only that counts.
"""

import re
import unicodedata
from typing import Any

from django_browser_ops.schemas.pointers import json_pointer
from django_browser_ops.values.diff_lines import as_text
from django_browser_ops.values.matching import PatienceMatcher
from django_browser_ops.values.result import MAX_QUOTE, Result
from django_browser_ops.watching.amounts import number_in
from django_browser_ops.watching.data_diffs import DataDiffer
from django_browser_ops.watching.noise import Noise

MAX_REPLACED_WORDS = 12
"""More than this may be another part of the page."""

_NOT_SHOWN = re.compile(
    r"!\[[^\[\]]*\]|\]\(\S*|https?://\S+|</?\w+>|^ *(?:`{3,}.*|\d+[.)] )"
    r"|^(?:Disabled:|Choice of) .*",
    re.MULTILINE,
)
_WORD = re.compile(r"\d+|[\u2e80-\u9fff]|[^\W\d_]+")


def text_has_changed(before: str, after: str, noise: Noise) -> bool:
    old, new = _words(before, noise), _words(after, noise)
    steps = PatienceMatcher(old, new).get_opcodes()
    return any(
        _are_other_words(old[i:i_end], new[j:j_end])
        for tag, i, i_end, j, j_end in steps
        if tag == "replace" and i_end - i <= MAX_REPLACED_WORDS
        if j_end - j <= MAX_REPLACED_WORDS or _are_figures(new[j:j_end])
    )


def data_has_changed(before: Any, after: Any, differ: DataDiffer) -> bool:
    for _, old, new, _ in differ.differences(before, after):
        if old is None or new is None:
            continue
        if isinstance(old, str) and isinstance(new, str):
            if _are_other_words(_words(old, differ.noise), _words(new, differ.noise)):
                return True
        elif number_in(old) != number_in(new) or as_text(old) in ("true", "false"):
            return True
    return False


def as_now_read(before: Any, then: Result, now: Result) -> Any:
    """Return an object with the new value of each property that only the reader has changed.

    That is one which comes from the same words as before, or from another place on the page.
    """
    if not (isinstance(before, dict) and isinstance(now.data, dict)):
        return before
    reread = {}
    for name in before.keys() & now.data.keys():
        old, new = (each.evidence.get(json_pointer((name,))) for each in (then, now))
        if old and new:
            is_elsewhere = any(old.get(part) != new.get(part) for part in ("source", "selector"))
            if is_elsewhere or (old.get("quote") == new.get("quote") and _is_short(new)):
                reread[name] = now.data[name]
    return before | reread


def _are_figures(words: list[str]) -> bool:
    """Return whether a run is as full of numbers as a list of dates or prices is."""
    return sum(map(str.isdecimal, words)) * 3 >= len(words)


def _is_short(evidence: dict[str, str]) -> bool:
    return 0 < len(evidence.get("quote", "")) < MAX_QUOTE


def _words(text: str, noise: Noise) -> list[str]:
    shown = _NOT_SHOWN.sub(" ", "\n".join(map(noise.removed_from, text.splitlines())))
    return _WORD.findall(unicodedata.normalize("NFKC", shown).casefold())


def _are_other_words(old: list[str], new: list[str]) -> bool:
    """Return whether two runs differ by more than where their words end, or in what order."""
    was, now = "".join(old), "".join(new)
    if was.isdecimal() and now.isdecimal():
        return was != now
    return sorted(old) != sorted(new) and was not in now and now not in was
