"""Choose the link to a listing's next page."""

import re

from django_browser_ops.reading.actions.accessible_names import accessible_name
from django_browser_ops.reading.links import web_url
from django_browser_ops.reading.snapshot import Snapshot, tree

_NEXT = re.compile(r"\W*(next( page)?|older (posts|entries))\W*|[›>→]", re.I)


def next_page(snapshot: Snapshot) -> str | None:
    """Return the absolute URL of a listing's next page, or ``None`` on its last page."""
    here = snapshot.url.partition("#")[0]
    links = [each for tag in ("link", "a") for each in tree.main_document(snapshot.root, tag)]
    declared = [link for link in links if "next" in link.get("rel", "").lower().split()]
    labelled = [link for link in links if _NEXT.fullmatch(accessible_name(snapshot, link))]
    for link in declared + labelled:
        url = (web_url(snapshot, link, link.get("href")) or here).partition("#")[0]
        if url != here and "disabled" not in link.get("class", ""):
            return url
    return None
