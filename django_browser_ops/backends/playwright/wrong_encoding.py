"""Notices UTF-8 that Chromium has read in an old encoding.

It settles on one before the whole page has come, if that declares none and begins in pure ASCII.
"""

import contextlib
import re
from itertools import islice

import webencodings

_ENCODING = re.compile(r'<document encoding="([\w-]+)"')
_NOT_ASCII = re.compile(r"[^\x00-\x7f]{1,1200}")
_SAMPLES = 500


def wrong_encoding(payload: str) -> str | None:
    """Return a snapshot's encoding, if most of the letters that it gave are the bytes of UTF-8."""
    found = _ENCODING.match(payload)
    encoding = webencodings.lookup(found[1]) if found else None
    if encoding is None or encoding.name.startswith("utf"):
        return None
    runs = [run[0] for run in islice(_NOT_ASCII.finditer(payload), _SAMPLES)]
    garbled, encode = 0, encoding.codec_info.encode
    for run in runs:
        with contextlib.suppress(UnicodeError):
            # Unlike Python's, the web's encodings give an unassigned byte its own code point.
            sent = (encode(char, "ignore")[0] or char.encode("latin-1") for char in run)
            garbled += bool(b"".join(sent).decode())
    return str(encoding.name) if 2 * garbled > len(runs) else None
