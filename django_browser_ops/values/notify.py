"""The addresses that ``notify`` takes: ``mailto:`` ones, and the URLs of webhooks."""

import re
from contextlib import suppress
from urllib.parse import unquote

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.text import check_text
from django_browser_ops.values.urls import MAX_URL_LENGTH, normal_host, parse_url

MAILTO = "mailto:"
MAX_ADDRESSES = 20
MAX_MAILBOX_LENGTH = 254

_ATOM = r"[A-Za-z0-9!#$&'*+/=^_`{|}~-]+"
_MAILBOX = re.compile(rf"({_ATOM}(?:\.{_ATOM})*)@([\w-]+(?:\.[\w-]+)*)")


def parse_notify(value: object) -> tuple[str, ...]:
    """Return one address or several in their stored form, each once.

    No message repeats an address, since a webhook's URL often holds a token.
    """
    given = () if value is None else (value,) if isinstance(value, str) else value
    if not isinstance(given, list | tuple | set | frozenset):
        kind = type(value).__name__
        raise InvalidInput(f"notify must be an address or a list of them, not {kind}.")
    if len(given) > MAX_ADDRESSES:
        raise InvalidInput(f"notify has {len(given):,} addresses; the limit is {MAX_ADDRESSES}.")
    addresses = (_parse_address(f"notify[{index}]", each) for index, each in enumerate(given))
    return tuple(dict.fromkeys(addresses))


def is_mail(address: str) -> bool:
    return address.startswith(MAILTO)


def shown_address(address: str) -> str:
    """Return an address as it may be shown or logged: of a webhook's URL, only the origin."""
    return address.removeprefix(MAILTO) if is_mail(address) else f"{parse_url(address).origin}/…"


def _parse_address(field: str, value: object) -> str:
    text = check_text(field, value, max_length=MAX_URL_LENGTH).strip().lstrip("\ufeff")
    if text.lower().startswith(MAILTO):
        return _parse_mailbox(field, unquote(text[len(MAILTO) :]).strip())
    if _MAILBOX.fullmatch(text) and "/" not in text:
        return _parse_mailbox(field, text)
    if not text.lower().startswith(("http:", "https:")):
        raise InvalidInput(f"{field} must start with mailto:, https:// or http://.")
    return parse_url(text, field=field).href.partition("#")[0]


def _parse_mailbox(field: str, text: str) -> str:
    with suppress(ValueError):
        if len(text) <= MAX_MAILBOX_LENGTH and (match := _MAILBOX.fullmatch(text)):
            return f"{MAILTO}{match[1]}@{normal_host(match[2])}"
    raise InvalidInput(f"{field} must be one mail address, as in mailto:name@example.com.")
