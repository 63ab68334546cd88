"""Secrets that steps may type, each bound to the origins where that is allowed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.values.action import SECRET, Action
from django_browser_ops.values.urls import parse_url

MAX_SECRET_LENGTH = 10_000


@dataclass(frozen=True, slots=True)
class Secret:
    """A value that a ``fill`` step may type, and that is scrubbed from results.

    Attributes:
        value: The text to type, of up to 10,000 characters. It is left out of ``repr()``.
        origins: Where it may be typed: each a scheme, host and port, such as
            ``"https://example.com"``.
    """

    value: str = field(repr=False)
    origins: Sequence[str]

    def __post_init__(self) -> None:
        if not isinstance(self.value, str) or not self.value.strip():
            raise InvalidInput("secret: its value must be a string that is not blank.")
        if len(self.value) > MAX_SECRET_LENGTH:
            raise InvalidInput(f"secret: its value is over {MAX_SECRET_LENGTH:,} characters.")
        if not isinstance(self.origins, list | tuple | set | frozenset):
            raise InvalidInput('secret: origins must be a list, such as ["https://example.com"].')
        origins = (parse_url(each, field="secret: an origin").origin for each in self.origins)
        object.__setattr__(self, "origins", tuple(origins))


def parse_secrets(values: object) -> dict[str, Secret]:
    if not isinstance(values, Mapping):
        raise InvalidInput("context: secrets must be a dict of Secret values by name.")
    return {name: _secret(name, value) for name, value in values.items()}


def _secret(name: str, value: Any) -> Secret:
    match value:
        case Secret():
            return value
        case {"value": text, "origins": origins} | [text, origins]:
            return Secret(text, origins)
    raise InvalidInput(f"context: secrets[{name!r}] must be a Secret(value, origins).")


def with_secrets(action: Action, secrets: Mapping[str, Secret], *, origin: str) -> Action:
    """Fill in each ``{{secret:name}}``, if the host bound it to the origin of the field."""
    for name in action.secret_names:
        if name not in secrets:
            raise NotAuthorized(f"The context has no secret named {name!r}.")
        if origin not in secrets[name].origins:
            raise NotAuthorized(f"The secret {name!r} may not be typed on {origin}.")
    filled = [SECRET.sub(lambda match: secrets[match[1]].value, each) for each in action.arguments]
    return replace(action, arguments=filled)
