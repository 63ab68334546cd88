"""What is kept of a page's ``Leads``, so that a later crawl can do without reading the page."""

import json
import zlib
from functools import lru_cache
from typing import Any

from django_browser_ops.crawling.leads import Leads
from django_browser_ops.crawling.likeness import Likeness
from django_browser_ops.crawling.page_urls import PageUrl
from django_browser_ops.models.crawl_states import Skip
from django_browser_ops.values.validators import Validator

PLAIN_FIELDS = ("limit", "is_nofollow", "digest", "final_url")
"""The fields of ``Leads`` that are kept as they are. Each is a JSON value, and false by default."""

Record = bytes | memoryview | None

_page_url = lru_cache(maxsize=10_000)(PageUrl.of)  # Most links are met on page after page.


def pack(leads: Leads) -> bytes:
    """Return the value of ``CrawlPage.record``: JSON without empty values, compressed."""
    values = {name: getattr(leads, name) for name in PLAIN_FIELDS} | {
        "pages": [url.href for url in leads.pages],
        "left_alone": {why: [url.href for url in urls] for why, urls in leads.left_alone.items()},
        "likeness": leads.likeness,
        "validators": leads.validators,
    }
    kept = {name: value for name, value in values.items() if value}
    return zlib.compress(json.dumps(kept, separators=(",", ":")).encode(), 4)


def values_of(record: Record) -> dict[str, Any]:
    """Return a record's JSON. That is quicker than ``restore``, which parses each link."""
    return dict(json.loads(zlib.decompress(record))) if record else {}


def validators_in(record: Record) -> list[Validator]:
    return [Validator(*each) for each in values_of(record).get("validators", ())]


def likeness_in(record: Record) -> Likeness | None:
    stored = values_of(record).get("likeness")
    return Likeness(*stored) if stored else None


def restore(record: Record, leads: Leads) -> Leads:
    """Fill leads from a record, and return them."""
    values = values_of(record)
    for name in values.keys() & PLAIN_FIELDS:
        setattr(leads, name, values[name])
    leads.pages = list(map(_page_url, values.get("pages", ())))
    for reason, urls in values.get("left_alone", {}).items():
        leads.left_alone[Skip(reason)] = list(map(_page_url, urls))
    leads.likeness = Likeness(*values["likeness"]) if "likeness" in values else None
    leads.validators = [Validator(*each) for each in values.get("validators", ())]
    return leads
