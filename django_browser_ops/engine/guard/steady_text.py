"""Takes out of a record's text what is known to move by itself, such as a clock.

Whatever is not listed here counts as a change.
"""

import re

from django_browser_ops.reading.snapshot import Element, tree

_UNIT = r"(?:s|m|h|d|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|years?)"
_SPAN = rf"(?:(?:\d{{1,4}} ?|an? ){_UNIT}\b,? ?(?:and )?){{1,4}}"
_CLOCK = r"\d{1,3}(?: ?: ?\d\d){1,3}(?:\.\d{1,9})?"
_AUDIENCE = (
    r"(?:people|others|visitors?|viewers?|views|users|shoppers|customers|reviews?|likes|personen"
    r"|besucher|personnes|personas|persone|mensen)"
)
_COUNTERS = re.compile(
    "|".join(
        [
            rf"(?:about |less than )?{_SPAN}ago\b|\b(?:just now|yesterday|last {_UNIT})\b|^now$",
            r"\b(?:vor|il y a|hace|há) (?:\d{1,3}|eine[mr]|une?|una) \w{1,10}",
            rf"\b(?:(?:ends|expires) in|order within|time (?:left|remaining)|(?:held for|"
            r"(?:bag|basket|cart|items?|seats?) (?:is |are )?reserved for)):? "
            rf"(?:{_CLOCK}|{_SPAN})",
            rf"(?:{_CLOCK}|{_SPAN}) ?(?:left|remaining)\b",
            rf"\b\d[\d,.]{{0,9}} {_AUDIENCE} (?:are|is|have|\w{{0,12}}(?:ing|en|ent|an|án|ed))\b",
            r"\b(?:visitors|viewers|views|likes):? ?\d[\d,]{0,9}",
            r"\b\d[\d,]{0,9} (?:views|likes|reviews?|available|(?:left )?in stock)\b",
            r"\bonly \d{1,3} left\b",
            r"\b\d{1,5}(?: ?(?:/|of) ?\d{1,5})? (?:char(?:acter)?s?|words)\b",
            r"\b\d[\d,]{0,9} of \d[\d,]{0,9} selected\b|\b\d{1,6}(?:\.\d{1,3})? ?ms\b",
            r"^(?:all changes |draft )?(?:auto-?)?(?:saved|saving|unsaved changes)\.*$",
        ]
    ),
    re.IGNORECASE,
)
_DATE = (
    r"(?:\d{1,4}[-./]\d\d?[-./]\d{1,4}"
    r"|(?:[A-Z][a-z]{2,8},? )?(?:\d\d?\.? \w{3,9}\.?|\w{3,9}\.? \d\d?),? \d{4})"
)
_TIME_OF_DAY = r"(?: ?[ap]\.?m\.?)?(?: ?(?:Z|UTC|GMT|[A-Z]{1,3}T|[+-]\d\d:?\d\d))?"
_STAMP = re.compile(
    # A time alone may be the one that is booked, so it needs seconds or a word that says otherwise.
    rf"^(?:{_DATE}(?:,? (?:at )?|T))?\d\d?:\d\d:\d\d(?:\.\d{{1,9}})?{_TIME_OF_DAY}$"
    r"|^[12]\d{9}(?:\d{3}|\.\d{1,6})?$"
    r"|(?i:\b(?:updated|modified|edited|saved|generated|rendered|loaded|refreshed|last login|as of"
    r"|it is(?: now)?|(?:server|current|local) time|timestamp|now|stand|aktualisiert)\b)"
    rf"(?::| at| on| am)? (?:{_DATE}(?:,? (?:at )?|T)?)?(?:{_CLOCK}{_TIME_OF_DAY})?(?<! )"
)
_RESTLESS_NAME = re.compile(
    r"(?:^| )(?:ads?|advert\w*|sponsor\w*)(?:[-_]?(?:slot|banner|unit|container))?\d*(?: |$)"
    r"|(?<![a-z])(?:adsbygoogle|clock|countdown|timer)",
    re.IGNORECASE,
)
_RESTLESS_ROLES = ("alert", "log", "marquee", "navigation", "status", "timer", "tooltip")


def steady(line: str, *, is_listed: bool) -> str:
    """Return a line without its counters. In a list, a timestamp may tell one row from another."""
    return tree.collapse(_COUNTERS.sub(" ", line if is_listed else _STAMP.sub(" ", line)))


def is_restless(element: Element) -> bool:
    """Return whether an element is marked as an advert, a clock or a passing notice."""
    names = " ".join(element.get(key, "") for key in ("id", "class", "aria-label"))
    is_marked = element.tag in ("nav", "marquee") or tree.role_of(element) in _RESTLESS_ROLES
    return is_marked or bool(_RESTLESS_NAME.search(names))
