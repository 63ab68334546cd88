"""Take each field from the first source that has a usable value for it."""

import re
from contextlib import suppress
from datetime import datetime
from itertools import chain

from django_browser_ops.reading.extraction.parsing.dates import read_date, read_date_time
from django_browser_ops.reading.metadata import bylines, meta_tags, schema_org
from django_browser_ops.reading.snapshot import Snapshot, tree

MAX_VALUE_CHARS = 2048
MAX_AUTHOR_CHARS = 300
MAX_DATE_CHARS = 80

FIELDS = ("description", "image", "site_name", "canonical_url", "language", "author", "date")

# Each yields fields and their values, best first. "modified" stands in for a missing "date".
_SOURCES = (meta_tags.statements, schema_org.statements, bylines.statements)

_ADDRESS = re.compile(r"://|^(?:/|www\.|mailto:|@\w+$|\S+@\S+$)|\.\w+/", re.IGNORECASE)
_BY = re.compile(r"^(?:(?:written|posted) )?by:? ", re.IGNORECASE)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?")
_COMPACT = re.compile(r"(?:19|20)\d{6}(?:T\d{4}.*)?")
_YEAR_OR_MONTH = re.compile(r"[12]\d{3}(?:-(?:0[1-9]|1[0-2]))?")


def page_metadata(snapshot: Snapshot) -> dict[str, str]:
    """Return those of ``FIELDS`` that the page states."""
    found: dict[str, str] = {}
    for field, stated in chain.from_iterable(source(snapshot) for source in _SOURCES):
        if field in found or (field == "modified" and "date" in found):
            continue
        if value := _clean(snapshot, field, tree.collapse(stated), found.get("language", "")):
            found[field] = value
            if found.keys() >= set(FIELDS):
                break
    if "modified" in found:
        found.setdefault("date", found["modified"])
    return {field: found[field] for field in FIELDS if field in found}


def _clean(snapshot: Snapshot, field: str, value: str, language: str) -> str | None:
    if not value:
        return None
    if field in ("canonical_url", "image"):
        url = snapshot.absolute(value) or ""
        return url if url.startswith(("http:", "https:")) and len(url) <= MAX_VALUE_CHARS else None
    if field in ("date", "modified"):
        return _iso_date(value, language) if len(value) <= MAX_DATE_CHARS else None
    if field == "author":
        return _name(value) if len(value) <= MAX_AUTHOR_CHARS else None
    if field == "language":
        value = value.replace("_", "-")
    return value[:MAX_VALUE_CHARS]


def _name(value: str) -> str | None:
    is_name = any(map(str.isalpha, value)) and not _ADDRESS.search(value)
    return _BY.sub("", value) if is_name else None


def _iso_date(value: str, language: str) -> str | None:
    # Year 1 is what some systems print for a date that was never set.
    if value.startswith("000"):
        return None
    if _YEAR_OR_MONTH.fullmatch(value):
        return value
    with suppress(ValueError):
        moment = datetime.fromisoformat(value)
        if _ISO.fullmatch(value):
            return value
        if _COMPACT.fullmatch(value):
            return moment.isoformat() if "T" in value else moment.date().isoformat()
    return read_date_time(value, language) or read_date(value, language)
