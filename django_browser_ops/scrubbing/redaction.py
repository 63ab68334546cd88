"""Keeping secrets, and text that a database cannot hold, out of what is stored."""

import base64
import html
import json
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any
from urllib.parse import unquote, urlsplit

from django_browser_ops.scrubbing.tokens import token_spans
from django_browser_ops.scrubbing.whole_values import REACH, is_part_of_another, rest_of_number
from django_browser_ops.values.secrets import SHORTEST_COOKIE, SHORTEST_CREDENTIAL
from django_browser_ops.values.text import storable

REDACTED = "[redacted]"
LONGEST_RESPELLED = 10_000
"""Longer secrets are matched only literally: a pattern for megabytes takes minutes to compile."""

# Pages regroup the digits of cards and accounts.
_BETWEEN_DIGITS = r"(?:[\s+-]|%20|\\-){0,3}"
_SCRUBBED_HOST = re.compile(rf"^(?:https?:)?//(?=[^/?#]*{re.escape(REDACTED)})")
_OWN_KEY = re.compile(r"[a-z_/]+")

Span = tuple[int, int]


class Redactor:
    """Replaces secrets in text and data, even escaped ones. It is falsy if it looks for none."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self.finds_tokens = False
        """Whether it also replaces unknown credentials that show what they are, such as a JWT."""
        self._forms: set[str] = set()
        self._long: re.Pattern[str] | None = None
        self._short: re.Pattern[str] | None = None
        self._url = self._host = ""
        self.add(secrets)

    def __bool__(self) -> bool:
        return bool(self._forms) or self.finds_tokens

    def add(self, secrets: Iterable[str]) -> None:
        forms = {form for secret in secrets if secret.strip() for form in _forms(secret.strip())}
        if forms - self._forms:
            self._forms |= forms
            self._short = _any_of(filter(_is_short, self._forms))
            self._long = _any_of(form for form in self._forms if not _is_short(form))

    def spare(self, url: str) -> None:
        """Leave alone the host and the tokens of the URL that was asked for, which is stored."""
        self._url, self._host = url, urlsplit(url).netloc

    @property
    def has_short_secrets(self) -> bool:
        """Whether it may have replaced a value that only happens to equal a secret."""
        return self._short is not None

    def finds(self, text: str) -> bool:
        return bool(self.spans(text))

    def occurs_in(self, text: str) -> bool:
        """Return whether a text has a secret's characters, even as part of a word or number."""
        return any(pattern and pattern.search(text) for pattern in (self._long, self._short))

    def spans(self, text: str, breaks: Sequence[int] = ()) -> list[Span]:
        """Return where the secrets are. No word or number goes on past one of the ``breaks``."""
        spans = list(self._known(text, breaks))
        if self.finds_tokens and token_spans(text):
            for start, end in pairwise([0, *breaks, len(text)]):
                found = ((start + a, start + b) for a, b in token_spans(text[start:end]))
                spans += [(a, b) for a, b in found if text[a:b] not in self._url]
        return _merged(spans)

    def text(self, text: str) -> str:
        text = storable(text)
        return _without(text, self.spans(text)) if self else text

    def without_secrets(self, text: str) -> str:
        """Return a file's text without the known secrets, and otherwise as it is."""
        return _without(text, _merged(self._known(text, ())))

    def _known(self, text: str, breaks: Sequence[int]) -> Iterator[Span]:
        edges = None
        for pattern in filter(None, (self._long, self._short)):
            for found in pattern.finditer(text):
                start, end = found.span()
                edges = edges or [0, *breaks, len(text)]
                before = text[max(edges[bisect_right(edges, start) - 1], start - REACH) : start]
                after = text[end : min(edges[bisect_left(edges, end)], end + REACH)]
                if pattern is self._short and is_part_of_another(before, found[0], after):
                    continue
                if not self._is_in_host(text, start, end):
                    left, right = rest_of_number(before, found[0], after)
                    yield start - left, end + right

    def _is_in_host(self, text: str, start: int, end: int) -> bool:
        """An account's name may be its site's subdomain, without which no link could be read."""
        host = f"//{self._host}"
        return bool(self._host) and host in text[max(end - len(host), 0) : start + len(host)]

    def data(self, value: Any) -> Any:
        """Scrub every string in JSON-like data, and refuse NaN and infinity."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Mapping):
            return {self._key(key): self.data(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.data(item) for item in value]
        if value is None or isinstance(value, int) or math.isfinite(value):
            return value
        raise ValueError(f"{value} is not a JSON value")

    def _key(self, key: str) -> str:
        """Scrub a key, unless it looks like one of the result's own.

        Local storage may hold a word such as "markdown", which must survive as a key.
        """
        return key if self._forms and _OWN_KEY.fullmatch(key) else self.text(key)


def as_valid_url(url: str) -> str:
    """Return a scrubbed URL so that it parses. A host that held a secret moves into the path."""
    return _SCRUBBED_HOST.sub(r"\g<0>redacted.invalid/", url) if REDACTED in url else url


def _is_short(secret: str) -> bool:
    """Return whether other words and numbers may well have a secret's characters."""
    return len(secret) < (SHORTEST_COOKIE if secret.isdecimal() else SHORTEST_CREDENTIAL)


def _any_of(secrets: Iterable[str]) -> re.Pattern[str] | None:
    # Longest first, so that a secret that starts with another is removed whole.
    patterns = [_pattern(each) for each in sorted(secrets, key=len, reverse=True)]
    return re.compile("|".join(patterns)) if patterns else None


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _without(text: str, spans: list[Span]) -> str:
    kept = pairwise([(0, 0), *spans, (len(text), len(text))])
    return REDACTED.join(text[start:end] for (_, start), (end, _) in kept) if spans else text


def _forms(secret: str) -> set[str]:
    encoded = base64.b64encode(storable(secret).encode()).decode().rstrip("=")
    return {secret, unquote(secret), *([encoded] if len(secret) >= SHORTEST_COOKIE else [])}


def _pattern(secret: str) -> str:
    """Return a pattern for a secret, also as a URL, HTML, JSON or markdown would escape it."""
    if len(secret) > LONGEST_RESPELLED:
        return re.escape(storable(secret))
    if (digits := re.sub("[ -]", "", secret)).isdecimal() and len(digits) >= SHORTEST_COOKIE:
        return _BETWEEN_DIGITS.join(digits)
    pattern = "".join(
        r"(?:\s|\+|%20)+" if part.isspace() else _character_pattern(part)
        for part in re.findall(r"\s+|\S", storable(secret))
    )
    # Ignore case, because a secret that is put in a host name comes back in lower case.
    return f"(?i:{pattern})" if len(secret) >= SHORTEST_COOKIE else pattern


def _character_pattern(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    percent = "".join(f"%{byte:02x}" for byte in character.encode())
    spellings = {character, "\\" + character, html.escape(character), json.dumps(character)[1:-1]}
    literal = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    return f"(?:(?i:{percent})|{literal})"
