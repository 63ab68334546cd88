"""What a link preview needs, from a page's meta and link tags."""

from django_browser_ops.reading import tree
from django_browser_ops.reading.snapshot import Snapshot

MAX_VALUE_CHARS = 2048

# For each field, the names under which pages state it, best first.
_SOURCES = {
    "description": "description og:description twitter:description dc.description",
    "image": "og:image og:image:secure_url og:image:url twitter:image twitter:image:src image_src",
    "site_name": "og:site_name application-name",
    "canonical_url": "canonical og:url",
    "language": "lang content-language og:locale dc.language",
    "author": "author article:author citation_author dc.creator",
    "date": "article:published_time datepublished date pubdate citation_publication_date dc.date"
    " dcterms.date dc.date.issued article:modified_time",
}
_URLS = {"canonical_url", "image"}


def page_metadata(snapshot: Snapshot) -> dict[str, str]:
    stated = _stated(snapshot)
    metadata = {}
    for field, names in _SOURCES.items():
        values = (_clean(snapshot, field, stated[n]) for n in names.split() if n in stated)
        if value := next(filter(None, values), None):
            metadata[field] = value
    return metadata


def _stated(snapshot: Snapshot) -> dict[str, str]:
    """Return the first value of each name. A frame does not speak for the page."""
    stated = {"lang": snapshot.language} if snapshot.language else {}
    for tag in snapshot.root.iter("meta", "link"):
        if tag.tag == "link":
            names = [rel for rel in tag.get("rel", "").lower().split() if rel != "author"]
        else:
            keys = ("name", "property", "itemprop", "http-equiv")
            names = [tag.get(key, "").strip().lower() for key in keys]
        value = tree.collapse(tag.get("href" if tag.tag == "link" else "content", ""))
        if value and next(tag.iterancestors("iframe", "frame"), None) is None:
            for name in names:
                stated.setdefault(name, value)
    return stated


def _clean(snapshot: Snapshot, field: str, value: str) -> str | None:
    if field in _URLS:
        url = snapshot.absolute(value) or ""
        return url if url.startswith(("http:", "https:")) and len(url) <= MAX_VALUE_CHARS else None
    if field == "language":
        value = value.replace("_", "-")
    return value[:MAX_VALUE_CHARS]
