"""Decodes a text file, and warns when its letters may be wrong."""

import contextlib

import webencodings
from w3lib.encoding import html_to_unicode

from django_browser_ops.backends.content_types import ContentType
from django_browser_ops.runtime.leased_operation import LeasedOperation
from django_browser_ops.values.result_warnings import WarningCode


def decode_text(body: bytes, label: ContentType, operation: LeasedOperation) -> str:
    """Return a file's text, in its stated encoding or UTF-8, or else in the one that it looks like.

    Excel saves CSV in the system's old encoding, which servers label as UTF-8 or not at all.
    """
    stated = label.encoding(body)
    with contextlib.suppress(UnicodeError):
        return str(webencodings.decode(body, stated, errors="strict")[0])
    text, encoding = webencodings.decode(body, stated)
    name, lost = encoding.name, text.count("\ufffd")
    # Text in UTF-8 with a few damaged bytes has more letters that are whole than lost.
    if name == "utf-8" and len(text) - len(text.encode("ascii", "ignore")) < 2 * lost:
        name, text = html_to_unicode(None, body)
    message = f"The file is not valid {encoding.name}. It was read as {name}: letters may be wrong."
    operation.warn(WarningCode.GUESSED, message)
    return str(text)
