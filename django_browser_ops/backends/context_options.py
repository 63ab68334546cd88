"""The options with which a session is made, with or without a browser."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from django_browser_ops.errors import InvalidInput
from django_browser_ops.runtime.context import Context
from django_browser_ops.values.headers import HeadersByOrigin

_LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")
# What Playwright and Chromium call each field in their errors.
_MENTIONS = {
    "storage_state": ("cookie", "storagestate", "storage state"),
    "timezone": ("invalid timezone",),
    "locale": ("invalid locale",),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ContextOptions:
    """The parts of a ``Context`` that are fixed when a session starts."""

    locale: str | None = None
    timezone: str | None = None
    user_agent: str | None = None
    storage_state: Mapping[str, Any] | None = field(default=None, repr=False)
    headers: HeadersByOrigin = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, context: Context) -> Self:
        # Chromium takes a POSIX locale without complaint, and sends it to sites as it stands.
        if context.locale and not _LANGUAGE_TAG.fullmatch(context.locale):
            raise InvalidInput(
                f'context: locale is {context.locale!r:.80}, not a language tag such as "de-DE".'
            )
        if not (context.user_agent or "").isprintable():
            raise InvalidInput("context: user_agent must be one line of printable text.")
        return cls(
            locale=context.locale,
            timezone=context.timezone,
            user_agent=context.user_agent,
            storage_state=context.storage_state,
            headers=context.headers,
        )

    def blamed_by(self, failure: str) -> InvalidInput | None:
        """Return an ``InvalidInput`` if the error is about an option that the host set."""
        cause = failure.partition("\n")[0]
        for name, mentions in _MENTIONS.items():
            if getattr(self, name) and any(mention in cause.lower() for mention in mentions):
                return InvalidInput(f"context: the browser refused {name}. {cause}")
        return None
