"""Data that is extracted for a Pydantic model is data that the model accepts."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from ipaddress import IPv4Address
from typing import Annotated, Literal
from uuid import UUID

import pydantic as p
import pytest
from typing_extensions import TypeAliasType

from django_browser_ops.errors import InvalidInput, SchemaMismatch
from django_browser_ops.reading.extraction import extract
from django_browser_ops.reading.snapshot import Snapshot
from django_browser_ops.schemas.parsing import parse_schema
from django_browser_ops.schemas.validation import check_data
from django_browser_ops.values.request import Request
from tests.reading.extraction.plain import URL

V1, V4 = "c232ab00-9414-11ec-b3c8-9f6bdeced846", "919108f7-52d1-4320-9bac-f847db4148a8"
MOMENT = datetime(2024, 3, 4, 15, 30)
Size = Enum("Size", {"LARGE": "extra_large", "SMALL": "small"})

# Each type with a text that states a value, that value, and a text that states none.
TYPES = [
    (time, "3:30 PM", time(15, 30), "Closed"),
    (timedelta, "1 h 30 min", timedelta(minutes=90), "10-15 min"),
    (Annotated[timedelta, p.Field(le=timedelta(1))], "1 day", timedelta(1), "2 days"),
    (p.AwareDatetime, "March 4, 2024 15:30 UTC", MOMENT.replace(tzinfo=UTC), str(MOMENT)),
    (TypeAliasType("When", p.AwareDatetime), f"{MOMENT}Z", MOMENT.replace(tzinfo=UTC), str(MOMENT)),
    (p.NaiveDatetime, "March 4, 2024 15:30", MOMENT, f"{MOMENT}Z"),
    (p.PastDatetime, str(MOMENT), MOMENT, "2999-03-04 15:30"),
    (p.FutureDate, "March 4, 2999", date(2999, 3, 4), "March 4, 2024"),
    (p.condate(gt=date(2024, 1, 1)), "March 4, 2024", MOMENT.date(), "March 4, 2023"),
    (p.HttpUrl, "/lamps", p.HttpUrl("https://shop.test/lamps"), "ftp://shop.test/lamps"),
    (p.AnyUrl, "ftp://shop.test/a", p.AnyUrl("ftp://shop.test/a"), "See our site"),
    (p.PostgresDsn, "postgres://db.test/a", p.PostgresDsn("postgres://db.test/a"), URL),
    (p.UUID4, V4, UUID(V4), V1),
    (IPv4Address, "192.0.2.1", IPv4Address("192.0.2.1"), "192.0.2"),
    (p.IPvAnyAddress, "192.0.2.1", IPv4Address("192.0.2.1"), "unknown"),
    (Decimal, "$1,299.00", Decimal(1299), "Free"),
    (Decimal, "1234567890.123456789", Decimal("1234567890.123456789"), "$10 - 20"),
    (int | Decimal, "$7.50", Decimal("7.5"), "Free"),
    (p.condecimal(max_digits=4, decimal_places=2), "$19.99", Decimal("19.99"), "$199.99"),
    (Annotated[Decimal, p.Strict()], "$19.99", Decimal("19.99"), "Free"),
    (p.StrictInt, "3.00", 3, "3.5"),
    (p.ByteSize, "2 kB", 2000, "2 boxes"),
    (p.Json, "[1]", [1], "one"),
    (Size, "Extra large", Size.LARGE, "Medium"),
    (Literal[1, 2], "2 left", 2, "3 left"),
]


def model_of(kind, default=..., **config):
    field = p.Field(default, alias="theValue", json_schema_extra={"x-selector": "p"})
    return p.create_model("Model", __config__=p.ConfigDict(**config), value=(kind, field))


def read(model, *texts):
    schema = parse_schema(model)
    html = '<html lang="en">' + "".join(f"<p>{text}</p>" for text in texts)
    data = extract(Snapshot.from_html(html, url=URL), schema).data
    check_data(data, schema)
    return model.model_validate_json(json.dumps(data)).value


@pytest.mark.parametrize(("kind", "clear", "value", "unclear"), TYPES)
def test_a_value_suits_the_model_or_is_not_given(kind, clear, value, unclear):
    required, optional = model_of(kind), model_of(kind | None, None)
    assert read(required, clear) == read(optional, clear) == value
    assert read(optional, unclear) is None
    with pytest.raises(SchemaMismatch, match="/theValue"):
        read(required, unclear)
    with pytest.raises(SchemaMismatch):
        check_data({"theValue": unclear}, parse_schema(required))


def test_sets_and_tuples_hold_their_items_to_the_same_rules():
    assert read(model_of(set[time]), "3 PM", "15:00") == {time(15)}
    assert read(model_of(tuple[time, Decimal]), "3 PM", "$5") == (time(15), 5)
    with pytest.raises(SchemaMismatch, match="tz_constraint=aware"):
        read(model_of(list[p.AwareDatetime]), f"{MOMENT}Z", MOMENT)


def test_an_email_address_is_taken_from_its_text_and_checked_by_pydantic():
    model = model_of(p.EmailStr | None, None)
    assert read(model, "Write to ada@example.com.") == "ada@example.com"
    assert read(model, "mailto:ada@example.com?subject=Hi") == "ada@example.com"
    assert read(model, "ada@home") is None


def test_a_limit_in_the_models_config_holds():
    with pytest.raises(SchemaMismatch, match="max_length=3"):
        read(model_of(str, str_max_length=3), "Desk lamp")


def test_a_tagged_union_needs_its_tag():
    cat = p.create_model("Cat", kind=(Literal["cat"], "cat"), lives=(int, ...))
    dog = p.create_model("Dog", kind=(Literal["dog"], "dog"), tricks=(int, ...))
    schema = parse_schema(model_of(Annotated[cat | dog, p.Field(discriminator="kind")]))
    with pytest.raises(SchemaMismatch, match="discriminator 'kind'"):
        check_data({"theValue": {"lives": 9}}, schema)


@pytest.mark.parametrize(
    "kind", [*(row[0] for row in TYPES), float | Decimal, p.AwareDatetime | p.NaiveDatetime]
)
def test_a_model_has_the_digest_of_its_plain_json_schema(kind):
    model = model_of(kind | None)
    ruled, plain = (
        Request.parse(kind="extract", url=URL, schema=schema)
        for schema in (model, model.model_json_schema())
    )
    assert ruled.digest == plain.digest == Request.from_dict(ruled.to_dict()).digest


@pytest.mark.parametrize("rules", [1, {"type": "os:system"}, {"type": "date", "gt": "soon"}])
def test_rules_that_no_model_wrote_are_refused(rules):
    with pytest.raises(InvalidInput, match="x-pydantic-rules"):
        parse_schema({"properties": {"a": {"x-pydantic-rules": rules}}})
