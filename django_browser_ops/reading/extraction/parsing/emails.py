"""Finds the email address in a text or a ``mailto:`` link."""

import re
from urllib.parse import unquote

_ADDRESS = re.compile(r"""[^\s<>()\[\]:;,"@]+@[\w-]+(?:\.[\w-]+)*""")


def read_email(text: str, locale: str) -> str | None:
    """Return a text's only address."""
    if text.lower().startswith("mailto:"):
        text = unquote(text.partition("?")[0])
    addresses: set[str] = set(_ADDRESS.findall(text))
    return addresses.pop() if len(addresses) == 1 else None
