"""Finds the PDFs that a page exists only to show, and puts their text in their place."""

import re
from urllib.parse import urlsplit

from django_browser_ops.reading.obstacles.short_page import ShortPage
from django_browser_ops.reading.snapshot import Element, Snapshot, tree

MAX_PDFS = 3
MAX_SURROUNDING_BYTES = 1_000
"""A heading, a menu and a download link fit in this. A page with more text is read for itself."""

_SOURCES = {"embed": "src", "object": "data", "iframe": "src", "frame": "src"}
_OTHER_MEDIA = re.compile(r"\.(svg|png|jpe?g|gif|webp|swf|mp[34]|webm|wav|html?)$", re.IGNORECASE)


def embedded_pdfs(snapshot: Snapshot) -> dict[str, Element]:
    """Return the elements that may hold a short page's PDFs, by URL. Only a fetch can tell."""
    urls = {
        element: url
        for element in snapshot.root.iter(*_SOURCES)
        # Browsers still draw a hidden <embed>, with no size.
        if tree.is_visible(element)
        and "hidden" not in element.attrib
        and (url := _pdf_url(snapshot, element))
    }
    page = urls and ShortPage.of(
        snapshot, max_bytes=MAX_SURROUNDING_BYTES, is_mute=urls.__contains__
    )
    found: dict[str, Element] = {}
    for element in page.elements if page else ():
        if element in urls:
            found.setdefault(urls[element], element)
    return found


def show_pdf(snapshot: Snapshot, element: Element, pdf: Snapshot) -> None:
    """Make a PDF's text the element's content, as a frame's document would be."""
    element.text = None
    del element[:]
    element.attrib.pop(tree.MUTE, "")
    element.append(pdf.root)
    snapshot.truncated |= pdf.truncated


def _pdf_url(snapshot: Snapshot, element: Element) -> str | None:
    source = element.get(_SOURCES[element.tag], "").strip()
    if not source or (element.tag in tree.FRAMES and snapshot.text(element)):
        return None
    url = (snapshot.absolute(source, element) or "").partition("#")[0]
    if not url.startswith(("http://", "https://")):
        return None
    if stated := element.get("type", "").strip():
        return url if "pdf" in stated.lower() else None
    return None if _OTHER_MEDIA.search(urlsplit(url).path) else url
