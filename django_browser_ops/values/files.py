"""The files that an operation captures."""

from dataclasses import dataclass, field

MAX_FILE_BYTES = 20_000_000
MAX_RESPONSES = 1_000

# A file's first bytes decide its type, not a site's header. SVG is left out: it can hold scripts.
_SIGNATURES = {
    "image/png": (0, b"\x89PNG\r\n\x1a\n"),
    "image/jpeg": (0, b"\xff\xd8\xff"),
    "image/gif": (0, b"GIF8"),
    "image/webp": (8, b"WEBPVP8"),
    "image/avif": (4, b"ftypavif"),
    "application/pdf": (0, b"%PDF-"),
}


def media_type_of(content: bytes) -> str:
    """Return the media type of a picture or PDF, or an empty string for anything else."""
    for media_type, (offset, signature) in _SIGNATURES.items():
        if content.startswith(signature, offset):
            return media_type
    return ""


def png_width(content: bytes) -> int | None:
    return int.from_bytes(content[16:20]) if media_type_of(content) == "image/png" else None


@dataclass(frozen=True, slots=True, kw_only=True)
class FetchedResponse:
    """An answer that one of a page's scripts received, as a backend reports it.

    Args:
        url: The URL that answered, after redirects.
        status: The HTTP status.
        method: The request's HTTP method.
        body: The body, or ``None`` if it was too large or could not be kept.
    """

    url: str
    status: int = 200
    method: str = "GET"
    body: bytes | None = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class CapturedFile:
    """A file that ``capture`` asked for, in memory, before it is stored as an artifact."""

    kind: str
    content_type: str
    content: bytes = field(repr=False)
