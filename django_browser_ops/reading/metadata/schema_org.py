"""The metadata in a page's schema.org things, whether JSON-LD or microdata holds them."""

import re
from collections.abc import Iterator

from django_browser_ops.reading.embedded.jsonld_graph import jsonld_things
from django_browser_ops.reading.embedded.microdata import typed_microdata_things
from django_browser_ops.reading.embedded.things import Thing, Value
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.values.text import storable

MAX_AUTHORS = 10

# For each property, the field that it fills, best first.
_FIELDS = {
    "description": "description",
    "image": "image",
    "thumbnailurl": "image",
    "publisher": "site_name",
    "author": "author",
    "creator": "author",
    "datepublished": "date",
    "uploaddate": "date",
    "datecreated": "date",
    "datemodified": "modified",
}
_PROPERTIES = {*_FIELDS, "contenturl", "mainentity", "name", "url"}

# The types that can describe a page, best first.
_KINDS = (
    re.compile(r".*(?:article|(?<!job)posting)|report|recipe|product|productgroup"),
    re.compile(r".*page"),
    re.compile(r"videoobject|book|movie|event|course|jobposting|softwareapplication"),
)


def statements(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    """Yield fields and their values, best first: those of JSON-LD, then those of microdata."""
    things = jsonld_things(snapshot, only=_PROPERTIES)
    inner = [each for thing in things for each in thing.at("mainentity") if isinstance(each, Thing)]
    things = list(dict.fromkeys(things + inner))
    yield from _about_page(snapshot, things)
    sites = [thing for thing in things if "website" in thing.types]
    yield from (("site_name", name) for name in _texts(snapshot, [*sites], "site_name"))
    yield from _about_page(snapshot, typed_microdata_things(snapshot, only=_PROPERTIES))


def _about_page(snapshot: Snapshot, things: list[Thing]) -> Iterator[tuple[str, str]]:
    for kind in _KINDS:
        alike = [thing for thing in things if any(map(kind.fullmatch, thing.types))]
        # Three or more things of one kind are a list of other pages.
        for thing in alike if len(alike) < 3 else ():
            for name, field in _FIELDS.items():
                texts = _texts(snapshot, thing.properties.get(name, []), field)
                if field == "author":
                    texts = [_byline(texts)]
                yield from ((field, text) for text in texts)


def _texts(snapshot: Snapshot, entries: list[Thing | Value], field: str) -> list[str]:
    values = filter(None, (_value(entry, field) for entry in entries[:MAX_AUTHORS]))
    return [storable(value.text) for value in values if _is_usable(snapshot, value, field)]


def _value(entry: Thing | Value, field: str) -> Value | None:
    """Return a value as it is. Of a thing, return the URL if it is an image, or else the name."""
    if isinstance(entry, Value):
        return entry
    names = ("contenturl", "url") if field == "image" else ("name",)
    inner = (each for name in names for each in entry.properties.get(name, ()))
    return next((each for each in inner if isinstance(each, Value)), None)


def _is_usable(snapshot: Snapshot, value: Value, field: str) -> bool:
    if value.is_for_machines:
        return value.is_string
    return field != "image" and snapshot.is_visible(value.element)


def _byline(authors: list[str]) -> str:
    """Join the authors' names, each once. Some pages give the URL of a profile for a name."""
    return ", ".join(dict.fromkeys(author for author in authors if "://" not in author))
