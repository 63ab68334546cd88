"""Builds things from JSON-LD, following references by ``@id``."""

import html
import json
import re
from collections.abc import Container
from contextlib import suppress
from typing import Any

from django_browser_ops.reading.embedded.jsonld import jsonld_scripts
from django_browser_ops.reading.embedded.things import Thing, Value, term
from django_browser_ops.reading.snapshot import Element, Snapshot
from django_browser_ops.reading.snapshot.tree import collapse

_STRING = re.compile(r'"((?:[^"\\]++|\\.)*+)(?:"|\\?\Z)', re.DOTALL)
_TERM = re.compile(r"(?:https?://(?:www\.)?schema\.org/|schema:)[A-Z]\w*")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
# Unlike html.unescape, this leaves the "&copy=1" of a URL alone.
_ENTITY = re.compile(r"&#?\w{1,32};")


def jsonld_things(snapshot: Snapshot, only: Container[str] | None = None) -> list[Thing]:
    """Return the outermost things, with all their properties or ``only`` the named ones."""
    graph = _Graph(only)
    things = [graph.thing(item, script) for script, item in jsonld_scripts(snapshot)]
    return list(dict.fromkeys(things))


class _Graph:
    """Builds things from JSON objects, merging the objects that share an ``@id``."""

    def __init__(self, only: Container[str] | None) -> None:
        self._only = only
        self._identified: dict[tuple[str, frozenset[str]], Thing] = {}
        self._spellings: dict[Element, dict[str, str]] = {}

    def thing(self, item: dict[str, Any], script: Element) -> Thing:
        types = frozenset(term(name) for name in _listed(item.get("@type")) if type(name) is str)
        thing = self._named(item.get("@id"), types)
        for name, entries in item.items():
            if name.startswith("@") or (self._only is not None and term(name) not in self._only):
                continue
            for entry in _listed(entries):
                if found := self._entry(entry, script):
                    thing.add(name, found)
        return thing

    def _named(self, identifier: object, types: frozenset[str]) -> Thing:
        if not identifier or not isinstance(identifier, str):
            return Thing(types=types)
        thing = self._identified.setdefault((identifier, frozenset()), Thing())
        if types and thing.types and types != thing.types:
            # Sites give the page's URL as the id of its product, offer and breadcrumbs alike.
            return self._identified.setdefault((identifier, types), Thing(types=types))
        thing.types |= types
        return thing

    def _entry(self, entry: Any, script: Element) -> Thing | Value | None:
        if isinstance(entry, dict) and _TERM.fullmatch(str(entry.get("@id"))):
            # A member of one of schema.org's enumerations, such as InStock, is a plain value.
            entry = entry["@id"]
        if isinstance(entry, dict) and "@value" not in entry:
            return self.thing(entry, script)
        entry = entry["@value"] if isinstance(entry, dict) else entry
        if not isinstance(entry, str | int | float):
            return None
        written = entry if isinstance(entry, str) else json.dumps(entry).removesuffix(".0")
        text = collapse(_TAG.sub(" ", _ENTITY.sub(lambda name: html.unescape(name[0]), written)))
        if text in ("", "null", "undefined"):
            return None
        if script not in self._spellings:
            self._spellings[script] = _escaped_strings(script.text or "")
        quote = self._spellings[script].get(written, written)
        return Value(
            text=text, element=script, quote=collapse(quote), is_string=isinstance(entry, str)
        )


def _listed(value: Any) -> list[Any]:
    if isinstance(value, dict) and "@list" in value:
        value = value["@list"]
    if not isinstance(value, list):
        return [value]
    return [entry for part in value for entry in _listed(part)]


def _escaped_strings(source: str) -> dict[str, str]:
    """Return the source spelling of each JSON string that has escapes, by its decoded text."""
    spellings = {}
    for spelling in _STRING.findall(source):
        if "\\" in spelling:
            with suppress(ValueError):
                spellings[json.loads(f'"{spelling}"', strict=False)] = spelling
    return spellings
