"""A small shop's page, and the value and source that extraction gives for one of its fields."""

from django_browser_ops.reading.extraction import extract
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.schemas.parsing import parse_schema
from tests.reading.extraction.plain import read, record, script

BUY = "<button>Add to cart</button>"


def page(body, *, data=None, url="https://shop.test/lamp", price="$20.00"):
    head = script({"@type": "Product", "name": "Desk lamp", **data}) if data else ""
    html = f'<html lang="en">{head}<h1>Desk lamp</h1><p class="price">{price}</p>{body}'
    return Snapshot.from_html(html, url=url)


def answer(snapshot, name, kind):
    value = read(snapshot, **{name: kind}).get(name)
    evidence = extract(snapshot, parse_schema(record(**{name: kind}))).evidence
    return (value, evidence[f"/{name}"]["source"]) if evidence else None
