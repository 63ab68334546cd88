"""Secrets that steps may type, each bound to the origins where that is allowed."""

import re
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote_plus, urlencode

import pyotp

from django_browser_ops.errors import InvalidInput, NotAuthorized
from django_browser_ops.values.action import PARAMETER, SECRET, Action
from django_browser_ops.values.urls import parse_url

MAX_SECRET_LENGTH = 10_000
SHORTEST_COOKIE = 8
"""Shorter values, such as "en" or "true", are preferences. Scrubbing them would ruin the text."""
SHORTEST_CREDENTIAL = 6
"""The same for a value that is known to be a password or a key."""
_REFERENCE = re.compile(f"{SECRET.pattern}|{PARAMETER.pattern}")
_OTP_LINK = re.compile(r"otpauth://(\w+)", re.I)
_OTP_PARAMETER = re.compile(
    r"[?&](?:amp;)?\s*(secret|algorithm|digits|period|encoder)=([^&#]*)", re.I
)


@dataclass(frozen=True, slots=True)
class Secret:
    """A value that a ``fill`` step may type, and that is scrubbed from results.

    Attributes:
        value: The text to type, of up to 10,000 characters. It is left out of ``repr()``.
        origins: Where it may be typed: each a scheme, host and port, such as
            ``"https://example.com"``.
        totp: Whether the value is the key of an authenticator app, in base32 or as an
            ``otpauth://`` link. The current one-time code is then typed in its place.
    """

    value: str = field(repr=False)
    origins: Sequence[str]
    totp: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if not isinstance(self.value, str) or not self.value.strip():
            raise InvalidInput("secret: its value must be a string that is not blank.")
        if len(self.value) > MAX_SECRET_LENGTH:
            raise InvalidInput(f"secret: its value is over {MAX_SECRET_LENGTH:,} characters.")
        if not isinstance(self.origins, list | tuple | set | frozenset):
            raise InvalidInput('secret: origins must be a list, such as ["https://example.com"].')
        origins = (parse_url(each, field="secret: an origin").origin for each in self.origins)
        object.__setattr__(self, "origins", tuple(origins))
        try:
            self.text()
        except ValueError:
            raise InvalidInput(
                "secret: with totp=True, its value must be a base32 key or an otpauth://totp link."
            ) from None

    @property
    def codes(self) -> pyotp.TOTP | None:
        """The source of its one-time codes, if it has them."""
        if not self.totp:
            return None
        # PyOTP warns of a short key, but the site has chosen that.
        with warnings.catch_warnings(action="ignore"):
            codes = pyotp.parse_uri(_strict_link(self.value.strip()))
        if not isinstance(codes, pyotp.TOTP) or codes.interval < 1:
            raise ValueError("The link's codes do not depend on the time.")
        return codes

    def text(self) -> str:
        """Return what is typed now."""
        return codes.now() if (codes := self.codes) else self.value


def _strict_link(text: str) -> str:
    """Return a key, or a link as a site wrote it, as a link that PyOTP accepts.

    The label and the issuer are left out. They only name the account, and often disagree.
    """
    kind, given = "totp", [("secret", text)]
    if link := _OTP_LINK.match(text):
        kind = link[1].lower()
        given = [(name.lower(), unquote_plus(v)) for name, v in _OTP_PARAMETER.findall(text)]
    parameters: dict[str, str] = {}
    for name, written in given:
        value = written.strip().lower()
        if name in ("secret", "algorithm"):
            value = re.sub(r"[\s=-]", "", value).upper()
        if name == "algorithm":
            value = value.removeprefix("HMAC")
        if value and parameters.setdefault(name, value) != value:
            raise ValueError("The link gives a parameter two values.")
    return f"otpauth://{kind}/account?{urlencode(parameters)}"


def parse_secrets(values: object) -> dict[str, Secret]:
    if not isinstance(values, Mapping):
        raise InvalidInput("context: secrets must be a dict of Secret values by name.")
    return {name: _secret(name, value) for name, value in values.items()}


def _secret(name: str, value: Any) -> Secret:
    match value:
        case Secret():
            return value
        case {"value": text, "origins": origins, "totp": totp}:
            return Secret(text, origins, totp=totp)
        case {"value": text, "origins": origins} | [text, origins]:
            return Secret(text, origins)
    raise InvalidInput(f"context: secrets[{name!r}] must be a Secret(value, origins).")


def with_secrets(
    action: Action,
    secrets: Mapping[str, Secret],
    *,
    origin: str,
    params: Mapping[str, str] | None = None,
) -> Action:
    """Fill in each ``{{secret:name}}``, if the host bound it to the origin of the field.

    Parameters are filled in by the same pass, so that none of their text is read as a reference.
    """
    for name in action.secret_names:
        if name not in secrets:
            raise NotAuthorized(f"The context has no secret named {name!r}.")
        if origin not in secrets[name].origins:
            raise NotAuthorized(f"The secret {name!r} may not be typed on {origin}.")

    def text(reference: re.Match[str]) -> str:
        secret, parameter = reference.groups()
        return secrets[secret].text() if secret else (params or {}).get(parameter, reference[0])

    return replace(action, arguments=[_REFERENCE.sub(text, each) for each in action.arguments])
