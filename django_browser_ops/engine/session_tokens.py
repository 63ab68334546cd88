"""Picks out the values of a login's session that must be scrubbed.

A session also holds preferences, such as a date or a time zone, which a page's data may have too.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django_browser_ops.values.redaction import SHORTEST_COOKIE

_TOKEN_NAME = re.compile(r"token|secret|sess|jwt|csrf|bearer|api.?key|auth(?!or\b)|sid$", re.I)
_PREFERENCE = re.compile(r"[^\W\d]{1,15}|[\d.,:/TZ +-]{1,30}|[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+")


def tokens_in(state: Mapping[str, Any]) -> Iterator[str]:
    """Yield the secret values among the cookies and local storage of a stored session."""
    stored = (item for origin in state.get("origins", ()) for item in origin["localStorage"])
    for item in (*state.get("cookies", ()), *stored):
        value = item["value"]
        is_guarded = item.get("httpOnly") or _TOKEN_NAME.search(item["name"])
        if len(value) >= SHORTEST_COOKIE and (is_guarded or not _PREFERENCE.fullmatch(value)):
            yield value
            yield from _tokens_in_json(value)


def _tokens_in_json(text: str) -> list[str]:
    """Return the strings under keys such as ``access_token``. The rest may be a cached page."""
    found: list[str] = []

    def note(pairs: list[tuple[str, Any]]) -> None:
        named = (value for key, value in pairs if _TOKEN_NAME.search(key))
        found.extend(each for each in named if isinstance(each, str) and _is_token(each))

    with suppress(ValueError, RecursionError):
        if isinstance(whole := json.loads(text, object_pairs_hook=note), str) and _is_token(whole):
            found.append(whole)
    return found


def _is_token(text: str) -> bool:
    return len(text) >= SHORTEST_COOKIE and not _PREFERENCE.fullmatch(text) and " " not in text
