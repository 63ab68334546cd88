"""Whether a page asks crawlers not to follow its links."""

import re
from collections.abc import Iterable

from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.user_agent import product_token

_CRAWLER = re.compile(r"\s*(?!max-|unavailable_after)([\w-]+)\s*:")
_NOFOLLOW = re.compile(r"(?<!\S)(nofollow|none)(?!\S)")
_VALUE = re.compile(r":\s*[^\s,]*")  # As in "max-image-preview: none".


def forbids_following(page: Snapshot, robots_tags: Iterable[str], user_agent: str) -> bool:
    """Return whether a ``<meta>`` or an ``X-Robots-Tag`` says so, to all crawlers or to this."""
    ours = ("robots", product_token(user_agent))
    said = [
        meta.get("content", "").lower()
        for meta in page.root.iter("meta")
        if meta.get("name", "").strip().lower() in ours
    ]
    for header in robots_tags:
        addressed = "robots"
        for item in header.lower().split(","):
            if crawler := _CRAWLER.match(item):
                addressed, item = crawler[1], item[crawler.end() :]
            if addressed in ours:
                said.append(item)
    return any(_NOFOLLOW.search(re.sub("[,;]", " ", _VALUE.sub("", each))) for each in said)
