"""Makes downloaded files safe to store."""

import mimetypes
import re
from collections.abc import Iterator, Sequence

from django_browser_ops.reading.documents.office.media_types import office_type_of
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.scrubbing.redaction import Redactor
from django_browser_ops.values.files import CapturedFile, Download, media_type_of, safe_name
from django_browser_ops.values.result_warnings import WarningCode

# A host may serve an artifact under its type, so none is given that a browser would run.
_INERT_TYPE = re.compile(
    r"text/(csv|plain|markdown|tab-separated-values|calendar)"
    r"|application/(json|zip|x-tar|msword|vnd\.(ms-excel|oasis\.[\w.]+|openxmlformats[\w.-]+))"
)


def download_files(
    downloads: Sequence[Download], operation: LeasedOperation
) -> Iterator[CapturedFile]:
    """Yield each download with a safe name and type and no secret. Warn if there is none."""
    if not downloads and operation.crawl_id is None:
        operation.warn(WarningCode.CAPTURE_INCOMPLETE, "Neither the URL nor a step gave a file.")
    names: set[str] = set()
    for download in downloads:
        names.add(name := safe_name(operation.redactor.text(download.name), taken=names))
        content = _scrubbed(download.content, operation.redactor)
        if content != download.content:
            message = f'"{name}" held a secret or a cookie, which was taken out of it.'
            operation.warn(WarningCode.CAPTURE_INCOMPLETE, message)
        content_type = media_type_of(content) or office_type_of(content) or _type_by_name(name)
        yield CapturedFile(kind="download", name=name, content_type=content_type, content=content)


def _scrubbed(content: bytes, redactor: Redactor) -> bytes:
    if not redactor:
        return content
    text = content.decode(errors="surrogateescape")
    return redactor.without_secrets(text).encode(errors="surrogateescape")


def _type_by_name(name: str) -> str:
    guess, packing = mimetypes.guess_type(name)
    is_inert = guess and not packing and _INERT_TYPE.fullmatch(guess)
    return guess if guess and is_inert else "application/octet-stream"
