"""Reads metadata from the ``html``, ``meta`` and ``link`` tags."""

from collections.abc import Iterator

from django_browser_ops.reading.snapshot import Snapshot, tree

# For each field, the names under which pages state it, best first.
_NAMES = {
    "description": "description og:description twitter:description dc.description",
    "image": "og:image og:image:secure_url og:image:url twitter:image twitter:image:src image_src",
    "site_name": "og:site_name application-name",
    "canonical_url": "canonical og:url",
    "language": "lang content-language og:locale dc.language",
    "author": "author article:author citation_author dc.creator",
    "date": "article:published_time datepublished date pubdate citation_publication_date dc.date"
    " dcterms.date dc.date.issued",
    "modified": "article:modified_time",
}


def statements(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """Yield fields and their values from the tags, best first."""
    stated = _stated(snapshot)
    for field, names in _NAMES.items():
        yield from ((field, stated[name]) for name in names.split() if name in stated)


def _stated(snapshot: Snapshot) -> dict[str, str]:
    """Return the first value of each name, ignoring tags inside frames."""
    stated = {"lang": snapshot.language} if snapshot.language else {}
    for tag in snapshot.root.iter("meta", "link"):
        if tag.tag == "link":
            names = [rel for rel in tag.get("rel", "").lower().split() if rel != "author"]
        else:
            # In the body, an itemprop belongs to its item, which may be a review or a comment.
            in_head = next(tag.iterancestors("head"), None) is not None
            keys = ["name", "property", "http-equiv"] + ["itemprop"] * in_head
            names = [tag.get(key, "").strip().lower() for key in keys]
        value = tag.get("href" if tag.tag == "link" else "content", "").strip()
        if value and not tree.is_framed(tag):
            for name in names:
                stated.setdefault(name, value)
    return stated
