"""Keeping secrets, and text that a database cannot hold, out of what is stored."""

import base64
import html
import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import unquote

from django_browser_ops.values.secrets import SHORTEST_COOKIE
from django_browser_ops.values.text import storable

REDACTED = "[redacted]"
LONGEST_RESPELLED = 10_000
"""Longer secrets are matched only literally: a pattern for megabytes takes minutes to compile."""

# Pages regroup the digits of cards and accounts.
_BETWEEN_DIGITS = r"(?:[\s+-]|%20|\\-){0,3}"
_OWN_KEY = re.compile(r"[a-z_/]+")


class Redactor:
    """Replaces known secrets in text and data, even escaped ones. It is falsy if it has none."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._forms: set[str] = set()
        self._secrets: re.Pattern[str] | None = None
        self.add(secrets)

    def __bool__(self) -> bool:
        return bool(self._forms)

    def add(self, secrets: Iterable[str]) -> None:
        forms = {form for secret in secrets if secret.strip() for form in _forms(secret.strip())}
        if forms - self._forms:
            self._forms |= forms
            # Longest first, so that a secret that starts with another is removed whole.
            patterns = map(_pattern, sorted(self._forms, key=len, reverse=True))
            self._secrets = re.compile("|".join(patterns))

    def finds(self, text: str) -> bool:
        return bool(self._secrets and self._secrets.search(text))

    def spans(self, text: str) -> list[tuple[int, int]]:
        return [match.span() for match in self._secrets.finditer(text)] if self._secrets else []

    def text(self, text: str) -> str:
        return self.without_secrets(storable(text))

    def without_secrets(self, text: str) -> str:
        return self._secrets.sub(REDACTED, text) if self._secrets else text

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
        return key if self._secrets and _OWN_KEY.fullmatch(key) else self.text(key)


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
