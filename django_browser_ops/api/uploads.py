"""Reads the files that a proposal uploads."""

import mimetypes
from collections.abc import Mapping
from typing import Any

from django.core.files import File

from django_browser_ops.errors import InvalidInput
from django_browser_ops.values.files import CapturedFile, safe_name

MAX_UPLOADS = 20
MAX_UPLOADED_BYTES = 40_000_000
"""Of one proposal. Playwright passes at most 50 MiB to a page at once."""


def read_uploads(files: Any) -> dict[str, CapturedFile]:
    """Return the contents of a caller's files, by the names that its steps use."""
    if not isinstance(files, Mapping) or len(files) > MAX_UPLOADS:
        raise InvalidInput(f"files must be a dict of up to {MAX_UPLOADS} files by name.")
    uploads: dict[str, CapturedFile] = {}
    room = MAX_UPLOADED_BYTES
    for key, file in files.items():
        if not isinstance(key, str) or not hasattr(file, "read"):
            raise InvalidInput(f"files[{key!r:.80}] must be a File, not {type(file).__name__}.")
        content = _read(key, file, room)
        room -= len(content)
        own_name = given if isinstance(given := getattr(file, "name", None), str) else key
        name = safe_name(own_name, taken={each.name for each in uploads.values()})
        content_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        uploads[key] = CapturedFile(
            kind="upload", name=name, content_type=content_type, content=content
        )
    return uploads


def _read(key: str, file: Any, room: int) -> bytes:
    content = bytearray()
    try:
        for chunk in File(file).chunks():  # From its start, wherever an earlier read left off.
            content += chunk.encode() if isinstance(chunk, str) else chunk
            if len(content) > room:
                break
    except (OSError, ValueError) as error:
        raise InvalidInput(f"files[{key!r}] cannot be read: {error}") from None
    if len(content) > room:
        raise InvalidInput(f"The files are larger than {MAX_UPLOADED_BYTES:,} bytes together.")
    return bytes(content)
