"""The version of a page that its site gives to visitors without JavaScript."""

from html import escape

from django_browser_ops.reading.obstacles import is_empty
from django_browser_ops.reading.snapshot import Snapshot, tree

MIN_TEXT_CHARS = 500
"""Less than this is a request to turn JavaScript on, not the page's content."""


def noscript_version(snapshot: Snapshot) -> Snapshot | None:
    """Return what an empty page holds in ``<noscript>``, as some forums hold a whole thread.

    Returns ``None`` if the page shows content of its own, or has no such version.
    """
    markup = "".join(each.get(tree.MARKUP, "") for each in snapshot.root.iter("noscript"))
    if not markup or not is_empty(snapshot):
        return None
    base = escape(snapshot.root.get(tree.URL, snapshot.url))
    head = f'<title>{escape(snapshot.title)}</title><base href="{base}">'
    version = Snapshot.from_html(f"{head}<body>{markup}", url=snapshot.url)
    return version if len(version.text(version.root)) >= MIN_TEXT_CHARS else None
