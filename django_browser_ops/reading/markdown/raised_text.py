"""Marks superscripts and subscripts, where plain text would change their meaning."""

import re
from itertools import islice

from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.tree import Element

MARKS = {"sup": "^", "sub": "_"}

# Endings of ordinals and titles, as in 1st, 2ème and Mme, and marks of trade.
_ENDING = re.compile(r"st|nd|rd|th|er?|re|[èe]?mes?|nde|lle|[ao]s?|TM|SM|MD|MC")
_TERM = re.compile(r"[-−–+]?(?:\d+(?:[.,]\d+)*|[^\W\d_]+)|\(.*\)")
_EXPRESSION = re.compile(r"[-−–+(]?\w.{0,40}")


def script_marks(snapshot: Snapshot, script: Element, before: str) -> tuple[str, str]:
    """Return what to write before and after a ``<sup>`` or ``<sub>`` that follows this text."""
    last = before[-1:]
    if not (last.isalnum() or last in (")", "]")):
        return "", ""
    # A raised link refers to a footnote, and its brackets set it apart already.
    if any(each.tag in ("a", *MARKS) for each in islice(script.iterdescendants(), 10)):
        return "", ""
    text = snapshot.text(script)
    if not _EXPRESSION.fullmatch(text):
        return "", ""
    if script.tag == "sup" and len(text) + last.isdigit() > 1 and _ENDING.fullmatch(text):
        return "", ""
    # Chemical formulas are searched for as H2O.
    if script.tag == "sub" and text.isdigit() and not last.isdigit():
        return "", ""
    mark = MARKS[script.tag]
    return (mark, "") if _TERM.fullmatch(text) else (f"{mark}(", ")")
