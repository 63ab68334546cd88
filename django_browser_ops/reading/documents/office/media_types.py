"""Tells an office file's media type from the names of its parts, without unpacking any."""

import io
import re
import zipfile

from django_browser_ops.values.files import ZIP_FILE

# The standard puts this part first, and unpacked, so that it can be read like this.
_OPENDOCUMENT = re.compile(
    rb".{30}mimetype(application/vnd\.oasis\.opendocument\.(?:text|spreadsheet|presentation))PK",
    re.DOTALL,
)
_BY_MAIN_PART = {
    "word/document.xml": "wordprocessingml.document",
    "xl/workbook.xml": "spreadsheetml.sheet",
    "ppt/presentation.xml": "presentationml.presentation",
}
_MAX_PARTS = 10_000


def office_type_of(content: bytes) -> str:
    """Return the type of an Office Open XML or OpenDocument file, or else an empty string."""
    # A listing of millions of parts would take seconds to read.
    if not content.startswith(ZIP_FILE) or content.count(b"PK\x01\x02") > _MAX_PARTS:
        return ""
    if found := _OPENDOCUMENT.match(content):
        return found[1].decode()
    try:
        names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return ""
    kind = next((_BY_MAIN_PART[name] for name in names if name in _BY_MAIN_PART), "")
    return kind and f"application/vnd.openxmlformats-officedocument.{kind}"
