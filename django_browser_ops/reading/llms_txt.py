"""The links of a markdown text, such as an llms.txt."""

import re
from collections.abc import Iterator
from contextlib import suppress

import ada_url
from markdown_it import MarkdownIt

MAX_MARKDOWN_CHARS = 2_000_000

_LINKING_ITEM = re.compile(
    r"\s{0,12}(?:(?:[-*+]|\d+\.)\s.{0,300}?(?:]\(|https?://)|\[.{1,300}?]\()"
)
_BARE_URL = re.compile(r"https?://[^\s<>]*[^\s<>.,:;!?)]")


def is_list_of_links(text: str) -> bool:
    """Return whether most lines of a text, headings and quotations aside, are items with a link."""
    lines = [line for line in text.splitlines() if line.strip()[:1] not in ("", "#", ">")]
    linking = sum(bool(_LINKING_ITEM.match(line)) for line in lines)
    return (
        linking > 0 and 2 * linking >= len(lines) and text.lstrip().startswith(("#", "-", "*", ">"))
    )


def listed_links(text: str, base: str) -> Iterator[str]:
    """Yield the absolute URL of each link, and each bare URL of a list. Code has no links."""
    if len(text) > MAX_MARKDOWN_CHARS:
        text = text[:MAX_MARKDOWN_CHARS].rpartition("\n")[0]
    depth = 0
    for block in MarkdownIt().parse(text):
        depth += block.nesting if block.tag == "li" else 0
        parts = block.children or []
        found = [str(part.attrs["href"]) for part in parts if part.type == "link_open"]
        if depth and not found:
            found = [url for p in parts if p.type == "text" for url in _BARE_URL.findall(p.content)]
        for url in found:
            with suppress(ValueError):
                if url and not url.startswith("#"):
                    yield ada_url.join_url(base, url)
