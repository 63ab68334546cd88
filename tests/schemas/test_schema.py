from decimal import Decimal

import pytest
from pydantic import BaseModel, Field

from django_browser_ops.errors import InvalidInput, SchemaMismatch
from django_browser_ops.schemas import parsing as schema_module
from django_browser_ops.schemas.parsing import parse_schema
from django_browser_ops.schemas.validation import check_data


def having(**properties):
    return {"type": "object", "properties": properties}


def nested(depth):
    schema = {"type": "string"}
    for _ in range(depth):
        schema = {"type": "array", "items": schema}
    return schema


def doubling_refs():
    defs = {
        f"d{n}": having(a={"$ref": f"#/$defs/d{n + 1}"}, b={"$ref": f"#/$defs/d{n + 1}"})
        for n in range(13)
    }
    return {"$ref": "#/$defs/d0", "$defs": defs | {"d13": {"type": "string"}}}


def cyclic():
    schema = having()
    schema["properties"]["self"] = schema
    return schema


class Offer(BaseModel):
    price: Decimal = Field(json_schema_extra={"x-selector": ".price"})


class Product(BaseModel):
    title: str
    offer: Offer = Field(json_schema_extra={"x-selector": ".offer"})
    extra: Offer | None = None


class Tree(BaseModel):
    children: list["Tree"]


def test_a_model_becomes_plain_json_in_its_own_order():
    schema = parse_schema(Product)
    assert list(schema["properties"]) == ["title", "offer", "extra"]
    assert schema["properties"]["offer"]["x-selector"] == ".offer"
    assert schema["properties"]["offer"]["properties"]["price"]["x-selector"] == ".price"
    assert "$ref" not in str(schema)
    assert parse_schema(schema) == schema


def test_properties_beside_a_ref_add_to_its_own():
    base = having(a={"type": "string"}) | {"required": ["a"]}
    schema = having(b={"type": "string"}) | {"required": ["b"]}
    parsed = parse_schema(schema | {"$ref": "#/definitions/a~1b", "definitions": {"a/b": base}})
    assert list(parsed["properties"]) == parsed["required"] == ["a", "b"]


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "number", "x-selector": "li:nth-child(2) > a[href^='http://']"},
        having(**{"$ref": {"type": "string"}, "pattern": {"const": {"$ref": "x"}}}),
        having(name={"type": "string", "pattern": r"^\p{Lu}{2}(-\d{4}){3}$"}),
        {"$schema": "http://json-schema.org/draft-07/schema#", "items": [{"type": "string"}]},
        nested(schema_module.MAX_NESTING - 1),
    ],
)
def test_a_plain_schema_is_unchanged(schema):
    assert parse_schema(schema) == schema


def test_changing_a_result_does_not_change_the_next():
    parse_schema(Product)["properties"].clear()
    assert parse_schema(Product)["properties"]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("{}", "not str"),
        (Offer(price=1), "not Offer"),
        ({"price": "number"}, 'nothing to extract.*"properties"'),
        ({"type": "string"}, "nothing to extract"),
        (having(price="number"), "at /properties/price is invalid"),
        (having(a={"type": "money"}), "at /properties/a/type is invalid"),
        (having(a={"maximum": float("nan")}), "at /properties/a/maximum is not JSON"),
        (having(a={"enum": {1}}), "at /properties/a/enum is not JSON"),
        (having(a={"title": "\x00"}), "at /properties/a/title contains a NUL"),
        ({"properties": {1: {}}}, "at /properties is not JSON"),
        (cyclic(), "contains itself"),
        (having(a={"$ref": "https://example.com/a"}), "at /properties/a .*must be local"),
        (having(a={"$ref": "#/$defs/a"}), "at /properties/a .*points to no schema"),
        (having(a={"$dynamicRef": "#a"}), "not supported"),
        (having(a={"$ref": "#"}), "recursive"),
        (Tree, "recursive"),
        (nested(33), "limit of 32"),
        (doubling_refs(), "limit of 2,000"),
        (having(a={"title": "x" * 200_001}), "limit of 200,000"),
        ({"$schema": [], **having(a={})}, r"at /\$schema"),
        (having(a={"x-selector": "p["}), "at /properties/a/x-selector"),
        (having(a={"x-selector": "p::text"}), "at /properties/a/x-selector"),
        (having(a={"x-selector": "p svg|a"}), "namespace"),
        (having(a={"x-selector": 3}), "x-selector must be a string"),
        (having(a={"x-attribute": "a b"}), "at /properties/a/x-attribute"),
        (having(a={"x-attribute": "innerHTML"}), "markup is never returned"),
        (having(a={"selector": "p"}), "at /properties/a uses selector. Write x-selector"),
        (having(a={"x_selector": "p"}), "Write x-selector"),
        (having(a={"xAttribute": "id"}), "Write x-attribute"),
        (having(a={"type": "array", "properties": {"b": {}}}), 'under "items"'),
        (list[Offer], r"RootModel\[list\[.*Offer"),
        (having(a={"pattern": "("}), "at /properties/a/pattern"),
        (having(a={"pattern": "(a{200}){200}"}), "repeats"),
    ],
)
def test_a_bad_schema_is_refused_by_place(schema, message):
    with pytest.raises(InvalidInput, match=f"^schema.*{message}"):
        parse_schema(schema)


def test_a_mismatch_names_each_pointer():
    with pytest.raises(SchemaMismatch) as caught:
        check_data({"title": 3, "extra": {}}, parse_schema(Product))
    for problem in ("/title is wrong", "/offer is missing", "/extra/price is missing"):
        assert problem in caught.value.message


def test_a_list_that_is_not_on_the_page_is_said_to_be_missing():
    with pytest.raises(SchemaMismatch, match="nothing was found for the root"):
        check_data(None, {"type": "array", "items": {"type": "string"}})


def test_properties_may_be_named_like_our_keywords():
    schema = having(selector={"type": "string"}, attribute={"type": "string"})
    assert parse_schema(schema) == schema


def test_a_mismatch_message_is_bounded():
    with pytest.raises(SchemaMismatch, match="and more") as caught:
        check_data(["x" * 10_000] * 500, {"items": {"type": "number"}})
    assert len(caught.value.message) < 3_000


def test_cents_are_multiples_of_a_cent():
    schema = {"items": {"multipleOf": 0.01}}
    with pytest.raises(SchemaMismatch, match="schema: /1 is wrong"):
        check_data([19.99, 19.995], schema)


def test_repeated_objects_are_not_unique():
    with pytest.raises(SchemaMismatch, match="not unique"):
        check_data([{"a": 1}, {"a": 1}], {"uniqueItems": True})


def test_a_pattern_cannot_hang_on_a_pages_text(monkeypatch):
    monkeypatch.setattr("django_browser_ops.schemas.validator.PATTERN_SECONDS", 0.05)
    item = {"$schema": "http://json-schema.org/draft-07/schema#", "pattern": "^(a|aa)+$"}
    with pytest.raises(SchemaMismatch, match=r"/0 is wrong .*took too long"):
        check_data(["a" * 80 + "!"] * 1_000, parse_schema({"items": item}))
