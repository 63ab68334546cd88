"""The digest by which a crawl tells that a page has changed."""

import json
import re

from django_browser_ops.crawling.page_urls import short_digest
from django_browser_ops.values.result import Result

FIRST_HEADING = re.compile(r"\A# .*\n+")

_HEADING = re.compile(r"^#{1,6} (.*)", re.MULTILINE)
_LINK_TARGET = re.compile(r"\]\(\S*")
_MARKUP = re.compile(r"[\[\]\\`*]")
_SEPARATOR = re.compile(r" [-|:\u2013\u2014\u00b7\u2022\u00bb] ")


def text_digest(result: Result, kind: str) -> str:
    """Return a digest of the title and the markdown, or of the data."""
    data = result.data
    if kind == "inspect":
        data = _steady_text(data.get("title") or "", data.get("markdown") or "")
    return short_digest(json.dumps(data, sort_keys=True))


def _steady_text(title: str, markdown: str) -> tuple[list[str], str]:
    """Return a page's names and the rest of its text, the same whenever the title is read.

    An app puts the heading in view into the title, or for a moment none. Main content then starts
    with the headline only if the title lacks it.
    """
    rest = FIRST_HEADING.sub("", markdown)
    headline = markdown[: len(markdown) - len(rest)].removeprefix("# ")
    headings = {part for each in _HEADING.findall(rest) for part in _parts(each)}
    return sorted((_parts(title) | _parts(headline)) - headings), rest


def _parts(name: str) -> set[str]:
    plain = _MARKUP.sub("", _LINK_TARGET.sub("", name))
    return {part.strip() for part in _SEPARATOR.split(plain)} - {""}
