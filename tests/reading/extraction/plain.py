"""Extraction with no selectors, with each value's evidence checked against the page."""

import json

from django_browser_ops.reading.extraction import extract
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.schemas.parsing import parse_schema

URL = "https://shop.test/lamps/desk?variant=2"


def record(**properties):
    named = {k: {"type": v} if isinstance(v, str) else v for k, v in properties.items()}
    return {"type": "object", "properties": named}


def many(item):
    return {"type": "array", "items": {"type": item} if isinstance(item, str) else item}


def script(data):
    return f'<script type="application/ld+json">{json.dumps(data)}</script>'


def read(page, **properties):
    snapshot = Snapshot.from_html(page, url=URL) if isinstance(page, str) else page
    result = extract(snapshot, parse_schema(record(**properties)))
    for evidence in result.evidence.values():
        [element] = snapshot.select(evidence["selector"])
        texts = [snapshot.text(element), *element.attrib.values()]
        assert any(evidence["quote"] in text for text in texts), evidence
    return result.data
