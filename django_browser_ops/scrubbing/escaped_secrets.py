"""Scrubs source text, such as HTML or a script, in which any character may be escaped."""

import html
import re
from bisect import bisect_right
from urllib.parse import unquote

from django_browser_ops.scrubbing.redaction import REDACTED, Redactor

_ESCAPE = r"""
      &\#[0-9]{1,7};? | &\#[xX][0-9a-fA-F]{1,6};? | &[a-zA-Z][a-zA-Z0-9]{1,31};
    | %[0-7][0-9a-fA-F] | (?:%[89a-fA-F][0-9a-fA-F]){1,4}
    | \\{1,8}(?:u[0-9a-fA-F]{4} | x[0-9a-fA-F]{2} | ["'/])
"""
_TAG = re.compile(r"(<[a-zA-Z/!][^<>]*>)")
_ESCAPES = re.compile(_ESCAPE, re.VERBOSE)
_ESCAPES_AND_TAGS = re.compile(f"{_ESCAPE} | {_TAG.pattern}", re.VERBOSE)


def scrub_source(source: str, redactor: Redactor) -> str:
    """Return the text without secrets, also those spelled with escapes or split by tags.

    Everything else stays as it was written.
    """
    source = redactor.text(source)
    for pattern in (_ESCAPES, _ESCAPES_AND_TAGS) if redactor else ():
        parts, position = [], 0
        for start, end in _secret_spans(source, pattern, redactor):
            parts += [source[position:start], REDACTED, *_TAG.findall(source, start, end)]
            position = end
        source = "".join([*parts, source[position:]])
    return source


def _secret_spans(
    source: str, pattern: re.Pattern[str], redactor: Redactor
) -> list[tuple[int, int]]:
    """Return where the source has secrets, once each match of the pattern is decoded."""
    # From each of these places in the decoded text, the source is ahead by that many characters.
    places, shifts = [0], [0]

    def decode(found: re.Match[str]) -> str:
        text = _decoded(found[0])
        shifts.append(shifts[-1] + len(found[0]) - len(text))
        places.append(found.end() - shifts[-1])
        return text

    def in_source(place: int) -> int:
        return place + shifts[bisect_right(places, place) - 1]

    decoded = pattern.sub(decode, source)
    spans = redactor.spans(decoded) if len(places) > 1 else []
    return [(in_source(start), in_source(end)) for start, end in spans]


def _decoded(written: str) -> str:
    if written[0] == "<":
        return ""
    if written[0] == "&":
        return html.unescape(written)
    if written[0] == "%":
        return unquote(written)
    code = written.lstrip("\\")
    return chr(int(code[1:], 16)) if code[1:] else code
