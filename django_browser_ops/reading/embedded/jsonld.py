"""Parses a page's JSON-LD scripts, and repairs those that are not valid JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django_browser_ops.reading.snapshot import Element, Snapshot, tree

# Scripts past these limits are skipped. Repair is slow, so it has a limit of its own for a page.
MAX_CHARACTERS = 4_000_000
MAX_REPAIRED_CHARACTERS = 100_000
MAX_DEPTH = 64

_OPENING = re.compile(r"[\[{]")


def jsonld_scripts(snapshot: Snapshot) -> Iterator[tuple[Element, dict[str, Any]]]:
    """Yield the top-level and ``@graph`` objects of the main document, each after its script."""
    left, repairable = MAX_CHARACTERS, MAX_REPAIRED_CHARACTERS
    for script in snapshot.root.iter("script"):
        if "ld+json" not in script.get("type", "").lower() or tree.is_framed(script):
            continue
        if len(text := script.text or "") > left:
            continue
        left -= len(text)
        data = _parsed(text)
        if data is None and len(text) <= repairable:
            repairable -= len(text)
            data = _repaired(text)
        if _is_shallow(data):
            yield from ((script, item) for item in _objects(data))


def _parsed(text: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(text, strict=False)
    return None


def _repaired(text: str) -> Any:
    from json_repair import loads

    if opening := _OPENING.search(text):
        with suppress(ValueError, RecursionError):
            return loads(text[opening.start() :], skip_json_loads=True)
    return None


def _is_shallow(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for value in level
            if isinstance(value, dict | list)
            for child in (value.values() if isinstance(value, dict) else value)
        ]
        if not level:
            return True
    return False


def _objects(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, list):
        for entry in data:
            yield from _objects(entry)
    elif isinstance(data, dict):
        if data.keys() - {"@context", "@graph"}:
            yield data
        yield from _objects(data.get("@graph"))
