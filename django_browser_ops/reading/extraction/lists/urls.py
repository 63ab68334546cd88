"""The absolute URL of a link or an image."""

from collections.abc import Iterable

from django_browser_ops.reading.extraction.source import Reading
from django_browser_ops.reading.snapshot import Element, Snapshot

# Until a lazy image is scrolled to, its ``src`` is a placeholder.
_IMAGE_ATTRIBUTES = ("data-src", "data-lazy-src", "data-original", "src", "srcset", "data-srcset")
_ICON_PIXELS = 32


def first_url(snapshot: Snapshot, kind: str, elements: Iterable[Element]) -> Reading | None:
    """Return the first "image" or "url" that one of the elements points to."""
    written = _image if kind == "image" else _link
    for element in elements:
        url = (value := written(element)) and snapshot.absolute(value, element)
        if url and url.startswith(("http:", "https:")):
            return Reading(text=url, element=element, quote=value)
    return None


def url_in(snapshot: Snapshot, kind: str, element: Element) -> Reading | None:
    return first_url(snapshot, kind, [element, *snapshot.elements(element)])


def _link(element: Element) -> str:
    href = element.get("href", "").strip() if element.tag == "a" else ""
    return "" if href.startswith("#") and not href.startswith(("#/", "#!")) else href


def _image(element: Element) -> str:
    width = element.get("width", "")[:6]
    if element.tag != "img" or (width.isdecimal() and int(width) < _ICON_PIXELS):
        return ""
    for name in _IMAGE_ATTRIBUTES:
        value = element.get(name, "").strip()
        if value and not value.startswith("data:"):
            return value.split()[0].rstrip(",") if name.endswith("srcset") else value
    return ""
