"""The files that an operation captures, downloads or uploads."""

import hashlib
import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import PurePosixPath

MAX_FILE_BYTES = 20_000_000
MAX_RESPONSES = 1_000
MAX_DOWNLOADS = 20
MAX_DOWNLOADED_BYTES = 500_000_000
"""Of one operation, whatever its budget, since they are held in memory."""
MAX_NAME_BYTES = 200

ZIP_FILE = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
"""The signature of Microsoft's older formats, and of its encrypted files."""

_BLANKS = re.compile(rb"\A(?:\xef\xbb\xbf|\s)++")
_UNSAFE_IN_NAMES = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)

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


def without_leading_blanks(content: bytes) -> bytes:
    """Return a file without the blank lines that the script which sent it may have leaked."""
    return _BLANKS.sub(b"", content, count=1)


def is_office_container(start: bytes) -> bool:
    """Return whether a file begins as one of the two containers in which office files come."""
    return without_leading_blanks(start[:512]).startswith((ZIP_FILE, COMPOUND_FILE))


def safe_name(name: str, *, taken: Container[str] = ()) -> str:
    """Return a file's name with no folder and no character that a file system treats specially."""
    name = PurePosixPath(name.replace("\\", "/")).name
    name = "".join(each for each in name if not unicodedata.category(each).startswith("C"))
    name = _UNSAFE_IN_NAMES.sub("_", name).lstrip(" .-").rstrip(" .") or "file"
    path = PurePosixPath(f"_{name}" if _DEVICE.match(name) else name)
    suffix = path.suffix[:16]
    stem = path.stem.encode()[: MAX_NAME_BYTES - len(suffix.encode())].decode(errors="ignore")
    name, number = stem + suffix, 1
    while name in taken:
        name = f"{stem}-{(number := number + 1)}{suffix}"
    return name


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
class Download:
    """A file that the URL or a step gave, as a backend reports it.

    Args:
        name: The name that the site suggested.
        content: The whole file.
    """

    name: str
    content: bytes = field(repr=False)


@dataclass(frozen=True, slots=True, kw_only=True)
class CapturedFile:
    """A file in memory, before it is stored as an artifact. Downloads and uploads have a name."""

    kind: str
    content_type: str
    content: bytes = field(repr=False)
    name: str = ""

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()
