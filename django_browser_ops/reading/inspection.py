"""Builds the result of an ``inspect`` operation."""

from collections.abc import Set
from typing import Any

from django_browser_ops.reading.article import main_content
from django_browser_ops.reading.cookie_banners import consent_overlays
from django_browser_ops.reading.links import visible_links
from django_browser_ops.reading.markdown import render_markdown
from django_browser_ops.reading.metadata import page_metadata
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.tree import Element


def inspect_page(snapshot: Snapshot, content: str = "page") -> dict[str, Any]:
    """Return a page's title, markdown, links and metadata.

    With ``content="main"``, the markdown and the links are those of the main content alone.
    """
    metadata = page_metadata(snapshot)
    snapshot = snapshot.expanded()
    root = snapshot.root
    skip: Set[Element] = consent_overlays(snapshot)
    if content == "main" and snapshot.plain_text is None:
        main = main_content(snapshot, skip)
        root, skip = main.root, main.skip
    return {
        "title": snapshot.title,
        "markdown": render_markdown(snapshot, root, skip=skip),
        "links": visible_links(snapshot, skip=skip, within=root),
        "metadata": metadata,
    }
