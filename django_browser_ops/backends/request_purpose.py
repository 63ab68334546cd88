"""Tells the requests that do an action's work from those that only report on it."""

import re
from functools import cache
from typing import Literal

from ada_url import URL, HostType
from publicsuffixlist import PublicSuffixList

Purpose = Literal["work", "telemetry", "unclear"]

_WORK_WORD = re.compile(
    r"\b(book(ing)?|buy|charge|checkout|order|pay(ment)?|purchase|transaction|transfer)s?\b"
)
_TELEMETRY_ENDING = re.compile(
    r"\b(analytics|beacon|collect|metrics|pixel|rum|telemetry|track(er|ing)?)(/events?)?(\.\w+)?/?$"
)


def purpose_of(url: str, *, mode: str) -> Purpose:
    """Return what a write is for, by its path and its ``Sec-Fetch-Mode``, if that is known."""
    path = URL(url).pathname.lower().replace("_", "-")
    says_work, says_telemetry = _WORK_WORD.search(path), _TELEMETRY_ENDING.search(path)
    if says_telemetry and not says_work and mode != "navigate":
        return "telemetry"
    # A page that cares for the answer does not ask for one that it cannot read.
    return "unclear" if mode == "no-cors" and not says_work else "work"


def site_of(url: str) -> str:
    """Return the registrable domain of a URL, or its whole host if it has none."""
    parsed = URL(url)
    host = parsed.hostname.removesuffix(".")
    if parsed.host_type != HostType.DEFAULT:
        return host
    return _suffixes().privatesuffix(host) or host


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList()
