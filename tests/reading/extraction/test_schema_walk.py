from datetime import date
from decimal import Decimal
from enum import StrEnum

import pytest
from pydantic import BaseModel, Field, HttpUrl

from django_browser_ops.errors import SchemaMismatch
from django_browser_ops.reading.extraction import extract, schema_walk
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.schemas.parsing import parse_schema
from django_browser_ops.schemas.validation import check_data

URL = "https://shop.test/lamps/"
SHOP = """
<meta name="description" content="Good lamps">
<h1 hidden>Old name</h1><h1>Lamps</h1>
<div class="card" hidden><b>Template</b></div>
<div class="card" data-id="7"><b>Desk</b><i>$7.50</i><a href="desk">more</a><u>In stock</u>
  <time datetime="2024-03-04">Monday</time><em>red</em> <em>small</em></div>
<div class="card" data-id="8"><b>Floor</b><i>Call us</i><a href="/floor">more</a></div>
<input name="count" value="3"><input type="checkbox" checked><p hidden>A1</p><q>Yes</q>
<select><option>S<option selected>M</select>
"""


def at(selector, kind="string", **keywords):
    return {"type": kind, "x-selector": selector, **keywords}


def css(selector, default=...):
    return Field(default, json_schema_extra={"x-selector": selector})


def run(schema, html=SHOP, **options):
    return extract(Snapshot.from_html(html, url=URL), parse_schema(schema), **options)


class Stock(StrEnum):
    IN = "in_stock"
    OUT = "sold_out"


class Lamp(BaseModel):
    id: int = Field(json_schema_extra={"x-attribute": "data-id"})
    price: Decimal | None = css("i")
    url: HttpUrl = css("a")
    stock: Stock = css("u", Stock.OUT)
    added: date | None = css("time", None)
    tags: list[str] | None = css("em", None)


class Shop(BaseModel):
    name: str = css("h1")
    lamps: list[Lamp] = css(".card")


def test_a_model_is_filled_and_nothing_is_invented():
    data = run(Shop).data
    desk = {"id": 7, "price": 7.5, "url": f"{URL}desk", "stock": "in_stock"}
    assert data == {
        "name": "Lamps",
        "lamps": [
            desk | {"added": "2024-03-04", "tags": ["red", "small"]},
            {"id": 8, "price": None, "url": "https://shop.test/floor"},
        ],
    }
    check_data(data, parse_schema(Shop))
    assert Shop.model_validate(data).lamps[0].price == Decimal("7.5")


def test_evidence_leads_back_to_the_page():
    snapshot = Snapshot.from_html(SHOP, url=URL)
    evidence = extract(snapshot, parse_schema(Shop)).evidence
    price = evidence["/lamps/0/price"]
    assert (price["source"], price["quote"]) == ("selector", "$7.50")
    assert [snapshot.text(found) for found in snapshot.select(price["selector"])] == ["$7.50"]
    assert "/lamps/0/tags/1" in evidence
    assert "/lamps/1/price" not in evidence


def test_pointers_are_escaped_and_quotes_bounded():
    result = run({"properties": {"a/b": at("p")}}, f"<p>{'x' * 999}</p>")
    assert len(result.data["a/b"]) == 999
    assert len(result.evidence["/a~1b"]["quote"]) == schema_walk.MAX_QUOTE


@pytest.mark.parametrize(
    ("schema", "data"),
    [
        (at("meta[name=description]"), "Good lamps"),
        (at("[name=count]", "integer"), 3),
        (at("[type=checkbox]", "boolean"), True),
        (at("[name=count]", "boolean", **{"x-attribute": "disabled"}), False),
        (at("q", "boolean"), True),
        (at("p"), "A1"),
        (at("q", **{"x-attribute": "text"}), "Yes"),
        (at("q", **{"x-attribute": "innerText"}), "Yes"),
        (at("select"), "M"),
        (at("table", "array"), []),
        (at("a", "array", **{"x-attribute": "href"}), [f"{URL}desk", "https://shop.test/floor"]),
        (at("a", "array", uniqueItems=True), ["more"]),
        (at(".card", "array", items=at("b")), ["Desk", "Floor"]),
        ({"type": "array", "items": at("em")}, ["red", "small"]),
        (at(".card", "object", properties={"b": at("b")}), {"b": "Desk"}),
        (at(".card", "object", properties={"outer": at("div")}), {}),
    ],
)
def test_each_shape_is_read(schema, data):
    assert run(schema).data == data


def test_unreadable_required_text_is_named_with_its_pointer():
    item = {"properties": {"price": at("i", "number")}, "required": ["price"]}
    with pytest.raises(SchemaMismatch, match=r"/lamps/1/price .*'Call us'"):
        run({"properties": {"lamps": at(".card", "array", items=item)}})


def test_an_incomplete_optional_object_leaves_no_trace():
    offer = {"properties": {"name": at("h1"), "sku": at(".sku")}, "required": ["sku"]}
    result = run({"properties": {"offer": offer, "count": at("h1", "integer")}})
    assert (result.data, result.evidence) == ({}, {})


@pytest.mark.parametrize(
    ("language", "locale", "data"),
    [("de", "en-US", {"n": 1234}), ("", "en_US", {"n": 1.234}), ("", None, {})],
)
def test_the_pages_language_comes_before_the_locale(language, locale, data):
    html = f'<html lang="{language}"><p>1.234</p>'
    assert run({"properties": {"n": at("p", "number")}}, html, locale=locale).data == data


def test_a_list_that_is_cut_says_so(monkeypatch):
    assert not run(at("em", "array", maxItems=2)).truncated
    first = run(at("em", "array", maxItems=1))
    assert (first.data, first.truncated) == (["red"], True)
    monkeypatch.setattr(schema_walk, "MAX_LOOKUPS", 2)
    assert run(at("em", "array")) == first
