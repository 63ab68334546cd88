"""What ``inspect`` says about a page."""

from typing import Any

from django_browser_ops.reading.consent import consent_overlays
from django_browser_ops.reading.links import visible_links
from django_browser_ops.reading.markdown import render_markdown
from django_browser_ops.reading.metadata import page_metadata
from django_browser_ops.reading.snapshot import Snapshot


def inspect_page(snapshot: Snapshot) -> dict[str, Any]:
    overlays = consent_overlays(snapshot)
    return {
        "title": snapshot.title,
        "markdown": render_markdown(snapshot, skip=overlays),
        "links": visible_links(snapshot, skip=overlays),
        "metadata": page_metadata(snapshot),
    }
