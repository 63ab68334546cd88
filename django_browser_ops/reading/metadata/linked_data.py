"""What JSON-LD states about the page's article or product."""

import html
from collections.abc import Iterator
from typing import Any

from django_browser_ops.reading.embedded.jsonld import jsonld_items
from django_browser_ops.reading.metadata.vocabulary import MAX_AUTHORS, PROPERTIES, byline, subjects
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.text import storable

Item = dict[str, Any]


def statements(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    if not any("ld+json" in tag.get("type", "").lower() for tag in snapshot.root.iter("script")):
        return
    items = jsonld_items(snapshot)
    items += [item["mainEntity"] for item in items if isinstance(item.get("mainEntity"), dict)]
    by_id = {item["@id"]: item for item in items if isinstance(item.get("@id"), str)}
    types = [str(item.get("@type")) for item in items]
    for place in subjects(types):
        for name, field in PROPERTIES.items():
            texts = _texts(items[place].get(name), field, by_id)
            if field == "author":
                texts = [byline(texts)]
            yield from ((field, text) for text in texts)
    for item, names in zip(items, types, strict=True):
        if "WebSite" in names:
            yield from (("site_name", text) for text in _texts(item, "site_name", by_id))


def _texts(value: Any, field: str, by_id: dict[str, Item]) -> list[str]:
    entries = value[:MAX_AUTHORS] if isinstance(value, list) else [value]
    texts = [_text(entry, field, by_id) for entry in entries]
    # Templates often escape text for HTML before they write it as JSON.
    unescape = str if field == "image" else html.unescape
    return [storable(unescape(text)) for text in texts if isinstance(text, str) and text]


def _text(value: Any, field: str, by_id: dict[str, Item]) -> Any:
    if not isinstance(value, dict):
        return value
    known = by_id.get(str(value.get("@id")), {})
    keys = ("contentUrl", "url") if field == "image" else ("name", "@value")
    return next((item[key] for item in (value, known) for key in keys if item.get(key)), None)
