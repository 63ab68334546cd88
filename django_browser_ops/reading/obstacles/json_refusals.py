"""Recognises the JSON with which a site answers, under status 200, a caller who is signed out."""

import json
import re

from django_browser_ops.reading.snapshot import Snapshot

MAX_CHARS = 1_000
"""A longer answer is data."""

_VERDICT_KEY = re.compile(r"err(?:or|msg)\w*|message|msg|detail|reason|status|code", re.IGNORECASE)
_SIGNED_IN_KEY = re.compile(r"(?:is_?)?(?:authenticated|(?:logged|signed)_?in)", re.IGNORECASE)
_REFUSAL = re.compile(
    r"^401$|unauthori[sz]ed|unauthenticated|not.?(?:authenticated|authori[sz]ed|(?:logg|sign)ed.?in)"
    r"|(?:log.?in|sign.?in|auth(?:entication)?).?(?:is.)?required|credentials were not"
    r"|(?:please|must|need to) (?:be )?(?:log|sign)(?:ged|ed)?.?in"
    r"|(?:session|token).?(?:has.|is.)?(?:expired|invalid|timed.?out)"
    r"|(?:invalid|expired).?(?:session|token)",
    re.IGNORECASE,
)


def says_signed_out(file: Snapshot) -> bool:
    """Return whether a text file is a short JSON object whose verdict is that it needs a login."""
    text = file.plain_text or ""
    try:
        return len(text) <= MAX_CHARS and _refuses(json.loads(text))
    except (ValueError, RecursionError):
        return False


def _refuses(answer: object) -> bool:
    # An object with an id is a record, such as a ticket about an expired session.
    if not isinstance(answer, dict) or answer.get("id") is not None:
        return False
    return any(
        (value is False and _SIGNED_IN_KEY.fullmatch(key))
        or (_VERDICT_KEY.fullmatch(key) and _REFUSAL.search(str(value)))
        for key, value in answer.items()
    )
