"""Marks superscripts and subscripts, where plain text would change their meaning."""

import re
from itertools import islice

from django_browser_ops.reading.snapshot import Snapshot, tree
from django_browser_ops.reading.snapshot.tree import Element

MARKS = {"sup": "^", "sub": "_"}
MAX_PARTS = 10

# Endings of ordinals and titles, as in 1st, 2ème and Mme, and marks of trade.
_ENDING = re.compile(r"st|nd|rd|th|er?|re|[èe]?mes?|nde|lle|[ao]s?|TM|SM|MD|MC")
_TERM = re.compile(r"[-−–+]?(?:\d+(?:[.,]\d+)*|[^\W\d_]+)|\(.*\)")
_EXPRESSION = re.compile(r"[-−–+(]?\w.{0,40}")


def script_marks(snapshot: Snapshot, script: Element, before: str) -> tuple[str, str]:
    """Return what to write before and after raised or lowered text that follows this text."""
    last = before[-1:]
    if not (last.isalnum() or last in (")", "]")):
        return "", ""
    parts = list(islice(script.iterdescendants(), MAX_PARTS))
    # A raised link refers to a footnote, and its brackets set it apart already.
    if len(parts) == MAX_PARTS or any(each.tag == "a" for each in parts):
        return "", ""
    if _is_numerator(script):
        return " ", ""
    kind = script.get(tree.SCRIPT) or script.tag
    text = snapshot.text(script)
    if not _EXPRESSION.fullmatch(text):
        return "", ""
    if kind == "sup" and len(text) + last.isdigit() > 1 and _ENDING.fullmatch(text):
        return "", ""
    # Chemical formulas are searched for as H2O.
    if kind == "sub" and text.isdigit() and not last.isdigit():
        return "", ""
    is_term = _TERM.fullmatch(text) and not any(each.tag in MARKS for each in parts)
    return (MARKS[kind], "") if is_term else (f"{MARKS[kind]}(", ")")


def _is_numerator(script: Element) -> bool:
    """Return whether a slash and a ``<sub>`` follow, as in the fraction of "1 1/2 cups"."""
    below = script.getnext()
    return script.tail in ("/", "\u2044") and below is not None and below.tag == "sub"
