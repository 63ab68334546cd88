"""Tells the requests that do an action's work from those that only report on it."""

import re
from typing import Literal

from ada_url import URL

Purpose = Literal["work", "telemetry", "unclear"]

_WORK_WORD = re.compile(
    r"\b(book(ing)?|buy|charge|checkout|order|pay(ment)?|purchase|transaction|transfer)s?\b"
)
_DRAFT_WORD = re.compile(r"\b(auto-?save|draft)/?$")
_TELEMETRY_ENDING = re.compile(
    r"\b(analytics|beacon|collect|metrics|pixel|rum|telemetry|track(er|ing)?)(/events?)?(\.\w+)?/?$"
    r"|^/api/\d+/envelope/$"  # Sentry's protocol, which many error reporters speak.
)
_TELEMETRY_HOST = re.compile(r"\b(analytics|beacons?|collector|metrics|rum|stats|telemetry)\b")


def purpose_of(url: str, *, mode: str, own: bool) -> Purpose:
    """Return what a write is for, by its URL and its ``Sec-Fetch-Mode``, if that is known.

    The host's name says nothing if it is the page's ``own`` site, which may sell analytics.
    """
    says_telemetry = _TELEMETRY_ENDING.search(_path_of(url)) or (
        not own and _TELEMETRY_HOST.search(URL(url).hostname)
    )
    if says_telemetry and not says_work(url) and mode != "navigate":
        return "telemetry"
    # A page that cares for the answer does not ask for one that it cannot read.
    return "unclear" if mode == "no-cors" and not says_work(url) else "work"


def says_work(url: str) -> bool:
    """Return whether a URL's path names an order, a payment or the like, and not its draft."""
    return bool(_WORK_WORD.search(path := _path_of(url))) and not _DRAFT_WORD.search(path)


def _path_of(url: str) -> str:
    return URL(url).pathname.lower().replace("_", "-")
