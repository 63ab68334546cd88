import pytest

from django_browser_ops.reading.embedded import list_limit
from django_browser_ops.reading.extraction import extract
from django_browser_ops.reading.extraction.prices import amounts
from django_browser_ops.reading.extraction.sources import labelled
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.schemas.parsing import parse_schema
from tests.reading.extraction.plain import URL, many, record, script


def extracted(html, **properties):
    return extract(Snapshot.from_html(html, url=URL), parse_schema(record(**properties)))


@pytest.mark.parametrize(("limit", "truncated"), [(2, True), (3, False)])
def test_prices_past_the_limit_mark_the_result(monkeypatch, limit, truncated):
    monkeypatch.setattr(amounts, "MAX_NUMBERS", limit)
    result = extracted("<h1>Lamp</h1><p>1 of 2</p><p class=price>$5</p>", price="number")
    assert (result.truncated, result.data) == (truncated, {} if truncated else {"price": 5})


def test_labels_past_the_limit_mark_the_result(monkeypatch):
    monkeypatch.setattr(labelled, "MAX_COMPARISONS", 1)
    result = extracted("<p>Color: red</p><p>Size: L</p>", color="string", size="string")
    assert (result.truncated, result.data) == (True, {"color": "red"})


def test_items_that_share_a_huge_thing_stop_at_the_limit(monkeypatch):
    monkeypatch.setattr(list_limit, "MAX_ENTRIES", 1000)
    huge = {"@id": "#a", "@type": "Product", "name": "Lamp", "color": ["red"] * 400}
    entries = [{"item": huge}, *[{"item": {"@id": "#a"}}] * 50]
    listed = {"@type": "ItemList", "itemListElement": entries}
    result = extracted(script(listed), items=many(record(name="string")))
    assert (result.truncated, result.data) == (True, {"items": [{"name": "Lamp"}] * 3})
