"""The links of a page."""

from collections.abc import Container

from django_browser_ops.reading.actions.accessible_names import accessible_name
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.reading.snapshot.tree import Element
from django_browser_ops.scrubbing.redaction import as_valid_url

MAX_URL_CHARS = 8192

_WEB = ("http://", "https://")
_FOLLOWABLE = (*_WEB, "mailto:", "tel:")


def visible_links(
    snapshot: Snapshot, skip: Container[Element] = frozenset(), within: Element | None = None
) -> list[dict[str, str]]:
    """Return each URL once, in rendered order, with the first text that a link to it has."""
    texts: dict[str, str] = {}
    root = snapshot.root if within is None else within
    for element in snapshot.among(root.iterdescendants("a"), root, skip):
        if (url := link_target(snapshot, element)) and not texts.get(url):
            texts[url] = snapshot.text(element) or accessible_name(snapshot, element)
    return [{"text": text, "url": url} for url, text in texts.items()]


def all_links(snapshot: Snapshot) -> list[str]:
    """Return each web page that a page links to or frames, once. Hidden menus count too."""
    written = (
        (element, element.get("src" if element.tag == "frame" else "href", "").partition("#")[0])
        for element in snapshot.root.iter("a", "area", "frame")
    )
    return list(filter(None, dict.fromkeys(web_url(snapshot, *link) for link in written)))


def link_target(snapshot: Snapshot, link: Element) -> str | None:
    """Return a link's absolute URL, if it is a web, mail or phone address."""
    return _unless_too_long(_url(snapshot, link, link.get("href"), _FOLLOWABLE))


def web_url(snapshot: Snapshot, element: Element, value: str | None) -> str | None:
    """Return a URL that an element has, made absolute, if it is HTTP or HTTPS."""
    return _unless_too_long(web_url_of_any_length(snapshot, element, value))


def web_url_of_any_length(snapshot: Snapshot, element: Element, value: str | None) -> str | None:
    """Return the same for a crawl, which reports a URL that is too long to be asked for."""
    return _url(snapshot, element, value, _WEB) if value else None


def _unless_too_long(url: str | None) -> str | None:
    return url if url and len(url) <= MAX_URL_CHARS else None


def _url(
    snapshot: Snapshot, element: Element, value: str | None, schemes: tuple[str, ...]
) -> str | None:
    url = None if value is None else snapshot.absolute(as_valid_url(value), element)
    return url if url and url.startswith(schemes) else None
