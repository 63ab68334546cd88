"""Picks out the credentials among a session's cookies and storage.

A session also holds a language, an address or the page last seen, which a page's data has too.
"""

import base64
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl, unquote

from django_browser_ops.scrubbing.tokens import UUID, is_opaque, is_self_evident, named_tokens
from django_browser_ops.values.secrets import SHORTEST_COOKIE

LONGEST_SESSION_VALUE = 8_192
"""A longer value is a cache, in which only what is named as a token counts."""
MAX_DEPTH = 20

_STORAGES = ("localStorage", "sessionStorage")
_SESSION_NAME = re.compile(
    r"(?:token|secret|sess|session|jwt|[cx]srf|bearer|api.?key|auth|authorization|sid|password"
    r"|credential|ticket|remember(?:.?me)?)s?[\W_]?(?:id|key|cookie|hash|v?\d+)?$",
    re.I,
)
_PLAIN_NAMES = ("id", "identity", "login")
# Under any other of those names, a value that can be read says something about the session.
_SECRET_NAME = re.compile(r"(?:token|secret|password|key|id)s?$", re.I)
_READABLE = re.compile(
    r"[^\W\d_]{1,15}(?:[ ._-][^\W\d_]{1,15})*(?:-\d{1,4})?|[A-Z]{2,10}-\d{1,8}|[\w.+-]+@[\w.-]+"
)
# What these hold may look random, as an id does, but it is what the pages are about.
_CONTENT_WORDS = re.compile(
    r"viewed|visited|\b(?:recent|product|sku|slug|article|categor(?:y|ie)|wishlist)(?:id)?s?\b"
    r"|\b(?:current|selected|active|last) (?!user|login|account)"
    r"|\b(?:org|organi[sz]ation|workspace|tenant|project|team)(?: ?(?:uu)?id)?$"
)
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")
_SHORTEST_TOKEN_AS_ID = 32
_ID_NAME = re.compile(r"(?:^|[_.-])(?:uu|gu)?ids?$|[a-z](?:Id|ID)s?$")
_ADDRESS = re.compile(r"https?://\S*|/[^\s+=?#]*(?:[?#]\S*)?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[\d.:TZ +-]*")
_PAIRS = re.compile(r"[\w.\[\]-]{1,40}=[^=&][^&]*(?:&[^&]*)*")
_ENCODED_JSON = re.compile(r"(?:base64-)?(eyJ[\w+/-]+)=*")


def tokens_in(state: Mapping[str, Any]) -> Iterator[str]:
    """Yield the credentials in a state of Playwright's format."""
    origins = state.get("origins", ())
    stored = (item for each in origins for part in _STORAGES for item in each.get(part, ()))
    for item in (*state.get("cookies", ()), *stored):
        name, value = str(item.get("name", "")), str(item.get("value", ""))
        if len(value) > LONGEST_SESSION_VALUE:
            yield from _tokens_in_record(name, value)
            if re.fullmatch(r"[\w.+/=%-]+", value):
                yield value
        else:
            yield from _tokens_in_text(name, value, is_guarded=bool(item.get("httpOnly")))
    for database in (each for origin in origins for each in origin.get("indexedDB", ())):
        for store in database.get("stores", ()):
            for record in store.get("records", ()):
                value = record.get("value", record.get("valueEncoded"))
                if isinstance(value, str) and " " not in value:
                    yield from _tokens_in_text(
                        str(record.get("key")), value[:LONGEST_SESSION_VALUE]
                    )
                for name in (store["name"], str(record.get("key"))):
                    yield from _tokens_in_record(name, value)


def _tokens_in_text(
    name: str, value: str, *, is_guarded: bool = False, depth: int = 0
) -> Iterator[str]:
    """Yield a value if it is a credential, and the credentials that are inside it."""
    if len(value) < SHORTEST_COOKIE:
        return
    text = unquote(unquote(value)).strip()
    yield from named_tokens(text)
    is_named = bool(_SESSION_NAME.search(name)) or (not depth and name.lower() in _PLAIN_NAMES)
    if _is_address(text):
        query = re.split("[?#]", text, maxsplit=1)[1:]
        for key, each in parse_qsl("".join(query).replace("#", "&")):
            if _SESSION_NAME.search(key) and depth < MAX_DEPTH:
                yield from _tokens_in_text(key, each, depth=depth + 1)
        return
    members = _members(name, text) if depth < MAX_DEPTH else None
    for key, each in members or ():
        if not _is_a_record_id(key, each) or is_named or _SESSION_NAME.search(key):
            yield from _tokens_in_text(key, each, depth=depth + 1)
    is_content = _names_content(name) and not (is_guarded and is_opaque(UUID.sub("", text)))
    if is_named and not _is_a_remark(name, text) and not (depth and " " in text):
        yield value
    elif is_content or (members is not None and not _ENCODED_JSON.fullmatch(text)):
        return
    elif is_opaque(text) or (is_guarded and _may_be_a_short_id(text)):
        yield value
    else:
        return
    # A page may show a signed cookie's id without its signature.
    if members is None and not is_self_evident(text):
        parts = re.split(r"[|:;,. \"]", text)
        yield from (part for part in parts if len(part) >= 16 and is_opaque(part))


def _is_a_remark(name: str, text: str) -> bool:
    """Return whether a value is a time, words or an address, in spite of a name like ``auth``."""
    is_readable = _READABLE.fullmatch(text) and not is_opaque(text)
    return bool(_MOMENT.fullmatch(text) or (is_readable and not _SECRET_NAME.search(name)))


def _names_content(name: str) -> bool:
    return bool(_CONTENT_WORDS.search(_WORD_BREAK.sub(" ", name).lower()))


def _is_a_record_id(name: str, text: str) -> bool:
    return bool(_ID_NAME.search(name)) and len(UUID.sub("", text)) < _SHORTEST_TOKEN_AS_ID


def _is_address(text: str) -> bool:
    """Return whether a text is a URL or a path. Base64 may start with a slash too."""
    is_base64 = re.fullmatch(r"/[A-Za-z0-9/]+", text) and text != text.lower() and is_opaque(text)
    return bool(_ADDRESS.fullmatch(text)) and not is_base64


def _may_be_a_short_id(text: str) -> bool:
    has_inner_capitals = re.fullmatch(r"[\w-]+", text) and re.search(r"[a-z][A-Z]", text)
    return bool(has_inner_capitals) or (text.isalnum() and not (text.isalpha() or text.isupper()))


def _members(name: str, text: str) -> list[tuple[str, str]] | None:
    """Return the named strings in JSON or in a query string, or ``None`` if the text is neither."""
    with suppress(ValueError, RecursionError):
        if encoded := _ENCODED_JSON.fullmatch(text):
            text = base64.urlsafe_b64decode(f"{encoded[1]}==").decode()
        # Express marks JSON with "j:".
        if isinstance(data := json.loads(text.removeprefix("j:")), dict | list | str):
            return [*_strings(name, data), *(("token", each) for each in named_tokens(data))]
    if _PAIRS.fullmatch(text):
        return [(key, each) for key, _, each in (pair.partition("=") for pair in text.split("&"))]
    return None


def _strings(name: str, data: Any) -> Iterator[tuple[str, str]]:
    if isinstance(data, str):
        yield name, data
    elif isinstance(data, list):
        for each in data:
            yield from _strings(name, each)
    elif isinstance(data, dict):
        for key, each in data.items():
            yield from _strings(f"{name}.{key}" if _names_content(name) else key, each)


def _tokens_in_record(name: str, value: Any) -> Iterator[str]:
    """Yield the strings of a cache or an IndexedDB record that are named as tokens."""
    with suppress(RecursionError):
        yield from named_tokens(_decoded(value), name)


def _decoded(value: Any) -> Any:
    match value:
        case str() if value.startswith(("{", "[", '"')):
            with suppress(ValueError):
                return _decoded(json.loads(value))
        # Playwright's two encodings of an object that is not plain JSON.
        case ["o", *flat]:
            return _decoded(dict(zip(map(str, flat[::2]), flat[1::2], strict=False)))
        case {"o": [{"k": _, "v": _}, *_] as pairs}:
            return _decoded({each["k"]: each["v"] for each in pairs})
        case list():
            return list(map(_decoded, value))
        case dict():
            return {key: _decoded(each) for key, each in value.items()}
    return value
