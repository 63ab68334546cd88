"""Encrypts what must not be readable in the database, with a key made from ``SECRET_KEY``."""

import base64
import json
from typing import Any

from cryptography.fernet import Fernet, InvalidToken, MultiFernet
from django.conf import settings
from django.utils.crypto import salted_hmac

_SALT = "django_browser_ops.encryption"


def seal(value: Any, *, purpose: str) -> str:
    """Return a JSON value encrypted, so that only ``unseal`` with the same purpose reads it."""
    return _keys(purpose).encrypt(json.dumps(value).encode()).decode()


def unseal(sealed: str, *, purpose: str) -> Any:
    """Return the value, or ``None`` if neither the key nor one of its fallbacks opens it."""
    try:
        return json.loads(_keys(purpose).decrypt(sealed.encode()))
    except InvalidToken:
        return None


def _keys(purpose: str) -> MultiFernet:
    secrets = (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    digests = (salted_hmac(_SALT, purpose, each, algorithm="sha256").digest() for each in secrets)
    return MultiFernet([Fernet(base64.urlsafe_b64encode(digest)) for digest in digests])
