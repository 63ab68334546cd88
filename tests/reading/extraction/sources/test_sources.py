import pytest

from django_browser_ops.reading.extraction import Field, Reading, extract
from django_browser_ops.reading.extraction.meaning.vocabulary import (
    SAME_THING,
    concept_of,
    label_score,
)
from django_browser_ops.reading.extraction.shapes import Shape
from django_browser_ops.reading.snapshot import Snapshot
from tests.reading.extraction.plain import URL, read, record, script

PAGE = '<h1 data-price="7" data-note="soon">Lamp</h1><p>Price: $9</p>'


def field(name, **keywords):
    return Field(name=name, shape=Shape("string", keywords), scope=None)


class DataSource:
    name = "data"
    attribute = "data-price"

    def __init__(self, snapshot):
        [self.heading] = snapshot.select("h1")

    def locate(self, field):
        return None

    def read(self, field):
        return Reading(text=self.heading.get(self.attribute), element=self.heading)


class UnreadableSource(DataSource):
    attribute = "data-note"


@pytest.mark.parametrize(
    ("source", "price", "name"), [(DataSource, 7, "data"), (UnreadableSource, 9, "layout")]
)
def test_a_hosts_source_comes_before_ours_if_it_can_be_read(source, price, name):
    result = extract(Snapshot.from_html(PAGE, url=URL), record(price="number"), sources=[source])
    assert (result.data, result.evidence["/price"]["source"]) == ({"price": price}, name)


@pytest.mark.parametrize("selector", [".missing", "h1"])
def test_a_field_with_a_selector_is_answered_by_that_alone(selector):
    page = PAGE + script({"@type": "Product", "offers": {"price": 9}})
    assert read(page, price={"type": "number", "x-selector": selector}) == {}


@pytest.mark.parametrize(
    ("wanted", "concept"),
    [
        (field("productPrice"), "price"),
        (field("price_usd"), "price"),
        (field("SKU"), "sku"),
        (field("image_urls"), "image"),
        (field("p", description="The current price, in dollars"), "price"),
        (field("p", description="The price of delivery"), None),
        (field("shipping_price"), None),
        (field("list-price"), "old_price"),
    ],
)
def test_a_propertys_meaning_comes_from_its_name_or_description(wanted, concept):
    assert concept_of(wanted) == concept


def test_a_label_names_only_the_same_thing():
    assert label_score(field("price"), "Preis (€)") >= SAME_THING
    assert label_score(field("price"), "Old price") < SAME_THING
    assert label_score(field("battery_life"), "Battery") < SAME_THING
