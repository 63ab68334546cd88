"""Text that every database can hold."""

import re
from uuid import UUID

from django_browser_ops.errors import InvalidInput

# PostgreSQL refuses NUL, and UTF-8 cannot encode half a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Return a page's text without NUL, and with U+FFFD for each lone surrogate."""
    text = text.replace("\x00", "")
    try:
        text.encode()  # Much faster than the pattern, and only a surrogate fails it.
    except UnicodeEncodeError:
        return _UNSTORABLE.sub("\ufffd", text)
    return text


def check_text(field: str, value: object, *, max_length: int, allow_blank: bool = False) -> str:
    """Return a caller's text unchanged, or raise ``InvalidInput`` naming the field."""
    if not isinstance(value, str):
        raise InvalidInput(f"{field} must be a string, not {type(value).__name__}.")
    if len(value) > max_length:
        raise InvalidInput(f"{field} has {len(value):,} characters; the limit is {max_length:,}.")
    if not allow_blank and not value.strip():
        raise InvalidInput(f"{field} must not be blank.")
    if _UNSTORABLE.search(value):
        raise InvalidInput(f"{field} contains a NUL character or a lone surrogate.")
    return value


def parse_uuid(field: str, value: object) -> UUID:
    try:
        return UUID(str(value).strip())
    except ValueError:
        raise InvalidInput(f"{field} must be a UUID, not {value!r:.60}.") from None
