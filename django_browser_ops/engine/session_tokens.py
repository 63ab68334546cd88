"""Picks out the values of a login's session that must be scrubbed.

A session also holds preferences, such as a date or a time zone, which a page's data may have too.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from django_browser_ops.values.secrets import SHORTEST_COOKIE

_TOKEN_NAME = re.compile(r"token|secret|sess|jwt|csrf|bearer|api.?key|auth(?!or\b)|sid$", re.I)
_JWT = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]*")
_STORAGES = ("localStorage", "sessionStorage")
_PREFERENCE = re.compile(r"[^\W\d]{1,15}|[\d.,:/TZ +-]{1,30}|[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+)+")


def tokens_in(state: Mapping[str, Any]) -> Iterator[str]:
    """Yield the secret values among the cookies and the storage of a stored session."""
    origins = state.get("origins", ())
    stored = (item for each in origins for part in _STORAGES for item in each.get(part, ()))
    for item in (*state.get("cookies", ()), *stored):
        value = item["value"]
        is_guarded = item.get("httpOnly") or _TOKEN_NAME.search(item["name"])
        if len(value) >= SHORTEST_COOKIE and (is_guarded or not _PREFERENCE.fullmatch(value)):
            yield value
            yield from _tokens_in_json(value)
    for database in (each for origin in origins for each in origin.get("indexedDB", ())):
        for store in database["stores"]:
            for record in store["records"]:
                value = record.get("value", record.get("valueEncoded"))
                if isinstance(value, str) and _is_token(value):
                    yield value
                yield from _tokens_in_record(f"{store['name']} {record.get('key')}", value)


def _tokens_in_record(name: str, value: Any) -> Iterator[str]:
    """Yield the strings of an IndexedDB record that are named as tokens, or shaped as one."""
    match value:
        case str():
            if (_TOKEN_NAME.search(name) and _is_token(value)) or _JWT.fullmatch(value):
                yield value
            yield from _tokens_in_json(value)
        # Playwright's two encodings of an object that is not plain JSON.
        case ["o", *flat]:
            members = zip(map(str, flat[::2]), flat[1::2], strict=False)
            yield from _tokens_in_record(name, dict(members))
        case {"o": [{"k": _, "v": _}, *_] as pairs}:
            yield from _tokens_in_record(name, {each["k"]: each["v"] for each in pairs})
        case list():
            for each in value:
                yield from _tokens_in_record(name, each)
        case dict():
            # As in {"key": "access_token", "value": "..."}.
            label = " ".join([name, *(str(value.get(key)) for key in ("id", "key", "name"))])
            for key, each in value.items():
                yield from _tokens_in_record(label if key in ("value", "data") else key, each)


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
