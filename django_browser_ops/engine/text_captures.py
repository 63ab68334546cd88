"""Makes the captures that are text, ``"html"`` and ``"responses"``, safe to store."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from django_browser_ops.scrubbing.escaped_secrets import scrub_source
from django_browser_ops.scrubbing.redaction import REDACTED, Redactor
from django_browser_ops.scrubbing.tokens import (
    is_named_token,
    member_name,
    named_tokens,
    token_spans,
)
from django_browser_ops.values.files import (
    MAX_FILE_BYTES,
    MAX_RESPONSES,
    CapturedFile,
    FetchedResponse,
)
from django_browser_ops.values.urls import MAX_URL_LENGTH

MAX_LEARNED_TOKENS = 100
"""So many of a capture's tokens are looked for everywhere. The rest go where they are named."""

_FIELD = re.compile(r"""<(?:input|meta)\s(?:[^<>"']|"[^<"]*"|'[^<']*')*+>""", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\s([^\s=>]++)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]*))?""")


def html_file(html: str, redactor: Redactor) -> CapturedFile:
    """Return a page's HTML without secrets or the values of password fields."""
    if redactor.finds_tokens:
        in_fields = [token for tag in _FIELD.findall(html) for token in _tokens_of_field(tag)]
        _learn([*in_fields, *named_tokens(html)], redactor)
        html = _FIELD.sub(_without_tokens, html)
    scrubbed = scrub_source(_FIELD.sub(_without_password, html), redactor)
    # Plain text, so that no server that is given the file ever serves it as a page.
    content_type = "text/plain; charset=utf-8"
    return CapturedFile(kind="html", content_type=content_type, content=scrubbed.encode())


def _learn(tokens: Iterable[str], redactor: Redactor) -> None:
    redactor.add(islice(dict.fromkeys(tokens), MAX_LEARNED_TOKENS))


def _tokens_of_field(tag: str) -> list[str]:
    attributes = {name.lower(): value.strip("\"'") for name, value in _ATTRIBUTE.findall(tag)}
    value = attributes.get("value") or attributes.get("content", "")
    is_token = any(is_named_token(attributes.get(each, ""), value) for each in ("name", "id"))
    return [value] if is_token and attributes.get("type", "").lower() != "password" else []


def _without_tokens(tag: re.Match[str]) -> str:
    tokens = _tokens_of_field(tag[0])
    return tag[0].replace(tokens[0], REDACTED) if tokens else tag[0]


def _without_password(tag: re.Match[str]) -> str:
    # React copies what is typed into the value attribute.
    attributes = _ATTRIBUTE.findall(tag[0].lower())
    if not any(name == "type" and value.strip("\"'") == "password" for name, value in attributes):
        return tag[0]
    return _ATTRIBUTE.sub(lambda found: "" if found[1].lower() == "value" else found[0], tag[0])


def responses_file(
    responses: Iterable[FetchedResponse], redactor: Redactor
) -> tuple[CapturedFile, list[str]]:
    """Return the scrubbed JSON list of the responses, and the URLs of those that did not fit."""
    if redactor.finds_tokens:
        responses = list(responses)
        _learn((token for each in responses for token in _tokens_of(each)), redactor)
    entries: list[bytes] = []
    left_out = []
    room = MAX_FILE_BYTES - len("[]")
    for response in responses:
        try:
            entry = _entry(response, redactor) if len(entries) < MAX_RESPONSES else None
        except RecursionError:
            entry = None
        except ValueError:
            continue  # It is not JSON.
        if entry is None or len(entry) >= room:
            left_out.append(scrub_source(response.url, redactor))
        else:
            entries.append(entry)
            room -= len(entry) + len(",")
    content = b"[%b]" % b",".join(entries)
    file = CapturedFile(kind="responses", content_type="application/json", content=content)
    return file, left_out


def _tokens_of(response: FetchedResponse) -> Iterator[str]:
    url = response.url
    yield from (url[start:end] for start, end in token_spans(url, in_links_too=True))
    with suppress(ValueError, RecursionError):
        yield from named_tokens(json.loads(response.body or "null"))


def _entry(response: FetchedResponse, redactor: Redactor) -> bytes | None:
    if response.body is None:
        return None
    entry = {
        "url": scrub_source(response.url, redactor)[:MAX_URL_LENGTH],
        "status": response.status,
        "method": redactor.text(response.method),
        "body": _scrubbed(json.loads(response.body), redactor),
    }
    return json.dumps(entry, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()


def _scrubbed(value: Any, redactor: Redactor, name: str = "") -> Any:
    """Scrub a site's JSON, in which a key or a number may be a secret too."""
    if isinstance(value, str):
        is_token = redactor.finds_tokens and is_named_token(name, value)
        return REDACTED if is_token else scrub_source(value, redactor)
    if isinstance(value, dict):
        return {
            _scrubbed(key, redactor): _scrubbed(item, redactor, member_name(key, value, name))
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_scrubbed(item, redactor, name.removesuffix("s")) for item in value]
    return REDACTED if type(value) in (int, float) and redactor.finds(str(value)) else value
