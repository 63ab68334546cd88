"""Builds the result of an ``inspect`` operation."""

from collections.abc import Set
from typing import Any

from django_browser_ops.reading.article import main_content
from django_browser_ops.reading.control_states import control_states
from django_browser_ops.reading.cookie_banners import consent_overlays
from django_browser_ops.reading.links import visible_links
from django_browser_ops.reading.markdown import render_markdown
from django_browser_ops.reading.metadata import page_metadata
from django_browser_ops.reading.noscript_version import noscript_version
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.narrowing import NarrowedSnapshot
from django_browser_ops.reading.snapshot.tree import Element


def inspect_page(
    snapshot: Snapshot,
    content: str = "page",
    *,
    parts: Snapshot | None = None,
    headings: dict[int, Element] | None = None,
    places: dict[Element, int | None] | None = None,
    with_controls: bool = False,
) -> dict[str, Any]:
    """Return a page's title, markdown, links and metadata.

    With ``content="main"``, the markdown and the links are those of the main content alone. They
    are read from ``parts``, by default all that can be read on the page. ``headings`` and
    ``places`` are for ``render_markdown``. ``with_controls`` ends the markdown with their states.
    """
    parts = parts or (noscript_version(snapshot) or snapshot).expanded()
    root = parts.root
    skip: Set[Element] = consent_overlays(parts)
    if isinstance(parts, NarrowedSnapshot):
        skip -= parts.asked_for
    if content == "main" and not parts.is_file:
        main = main_content(parts, skip)
        root, skip = main.root, main.skip
    markdown = render_markdown(parts, root, skip=skip, headings=headings, places=places)
    if with_controls and (states := control_states(parts, root, skip=skip)):
        markdown = "\n\n".join([markdown.rstrip("\n"), *states]).lstrip("\n") + "\n"
    return {
        "title": snapshot.title,
        "markdown": markdown,
        "links": visible_links(parts, skip=skip, within=root),
        "metadata": page_metadata(snapshot),
    }
