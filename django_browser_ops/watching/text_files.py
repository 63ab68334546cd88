"""JSON and feeds, laid out so that their lines differ only if their content does."""

import json
import re
from contextlib import suppress

_FEED = re.compile(r"<(?:rss|feed|rdf:RDF)[\s>]")
_FIRST_ENTRY = re.compile(r"<(?:item|entry)[\s>]|\Z")
_ABOUT_THE_BUILD = re.compile(
    r"<(lastBuildDate|pubDate|updated|dc:date|generator)\b[^<>]*>[^<]*</\1>"
)
_BUILD_DATE_OR_COMMENT = re.compile(r"<lastBuildDate>[^<]*</lastBuildDate>|<!--[^<>]*-->")
_BETWEEN_TAGS = re.compile(r"(?<=>)\s*(?=<)")


def laid_out(text: str) -> str:
    """Return JSON with a value on each line, a feed without its build date, or else the text."""
    start = text[:2_000].lstrip()
    if start.startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(text, parse_float=_number)
            lines = json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False).split("\n")
            # An escape may have stood for half a character, which no database stores.
            joined = "\n".join(each.removesuffix(",") for each in lines)
            return joined.encode(errors="backslashreplace").decode()
    if start.startswith("<") and _FEED.search(start) and (entry := _FIRST_ENTRY.search(text)):
        feed = _ABOUT_THE_BUILD.sub("", text[: entry.start()]) + text[entry.start() :]
        return _BETWEEN_TAGS.sub("\n", _BUILD_DATE_OR_COMMENT.sub("", feed))
    return text


def _number(written: str) -> float:
    return int(number) if (number := float(written)).is_integer() else number
