"""A webhook's request, signed by the Standard Webhooks specification."""

import base64
import hmac
import json
from dataclasses import dataclass, field
from typing import Any, Self

from django_browser_ops.errors import InvalidInput

SECRET_PREFIX = "whsec_"


def signing_key(secret: object) -> bytes:
    """Return the key in a secret, which is base64 after an optional ``whsec_``."""
    encoded = secret.strip().removeprefix(SECRET_PREFIX) if isinstance(secret, str) else ""
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if not key:
        raise InvalidInput(
            "webhook_secret must be whsec_ and a key in base64, as from: "
            'echo "whsec_$(openssl rand -base64 32)"'
        )
    return key


@dataclass(frozen=True, slots=True, kw_only=True)
class Webhook:
    """One POST of a notice.

    Attributes:
        url: Where it goes.
        headers: Its content type, id, timestamp and signature.
        body: The bytes that are signed.
    """

    url: str = field(repr=False)
    headers: dict[str, str]
    body: bytes

    @classmethod
    def signed(cls, url: str, body: bytes, *, id: str, timestamp: int, secret: str) -> Self:
        digest = hmac.digest(signing_key(secret), f"{id}.{timestamp}.".encode() + body, "sha256")
        headers = {
            "content-type": "application/json",
            "webhook-id": id,
            "webhook-timestamp": str(timestamp),
            "webhook-signature": f"v1,{base64.b64encode(digest).decode()}",
        }
        return cls(url=url, headers=headers, body=body)

    @property
    def payload(self) -> Any:
        """The body, parsed."""
        return json.loads(self.body)
