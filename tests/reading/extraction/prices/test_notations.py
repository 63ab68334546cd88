import pytest

from django_browser_ops.reading.snapshot import Snapshot
from tests.reading.extraction.plain import read
from tests.reading.extraction.products.shop import BUY, page

SELECTED = {"type": "number", "x-selector": ".price"}
GOLD = {"price": 41, "validForMemberTier": {"name": "Gold"}}


@pytest.mark.parametrize(
    ("written", "price", "currency"),
    [
        (",79 €", 0.79, "EUR"),
        ("-,79 €", 0.79, "EUR"),
        ("CHF –.95", 0.95, "CHF"),
        ("19€99", 19.99, "EUR"),
        ("$.79", 0.79, "$"),
        ("79¢", 0.79, "$"),
        ("5 ¢", 0.05, "$"),
        ("$0.79¢", 0.79, "$"),
        ("79p", 0.79, "GBP"),
        ("R480.00", 480, "ZAR"),
        ("R 1 299", 1299, "ZAR"),
        ("R$ 48,00", 48, "BRL"),
        ("E£ 250", 250, "EGP"),
        ("AU $25.00", 25, "AUD"),
    ],
)
def test_a_price_is_read_in_its_main_unit_and_currency(written, price, currency):
    html = f'<html lang="en-GB"><h1>Pencil</h1><p class="price">{written}</p>{BUY}'
    snapshot = Snapshot.from_html(html, url="https://shop.test/")
    assert read(snapshot, price="number", currency="string") == {
        "price": price,
        "currency": currency,
    }
    assert read(snapshot, price=SELECTED) == {"price": price}


@pytest.mark.parametrize(
    "offers",
    [
        {"priceSpecification": [GOLD, {"price": 48}]},
        {"priceSpecification": [{"price": 4, "priceComponentType": "Installment"}, {"price": 48}]},
        [GOLD, {"price": 48}],
    ],
)
def test_an_embedded_price_is_the_one_that_everyone_pays(offers):
    assert read(page("", data={"offers": offers}, price=""), price="number") == {"price": 48}


@pytest.mark.parametrize(
    ("first", "second"),
    [("Member price $41.00", "$48.00"), ("Starting bid $41.00", "$48.00")],
)
def test_a_shown_price_is_the_one_that_everyone_pays(first, second):
    snapshot = page(f'<p class="price">{second}</p>{BUY}', price=first)
    assert read(snapshot, price="number") == {"price": 48}


def test_a_price_under_a_heading_for_other_products_is_not_the_pages():
    other = '<p>A taller lamp with a linen shade and a brass foot</p><p class="price">$9.00</p>'
    snapshot = page(f"<div><h2>Similar items</h2>{other}</div>", price="")
    assert read(snapshot, price="number") == {}


@pytest.mark.parametrize(("written", "price"), [("R1,299", 1299), ("R 12,99", 12.99)])
def test_rand_are_read_in_both_of_south_africas_notations(written, price):
    html = f'<html lang="en-ZA"><p class="price">{written}</p>'
    snapshot = Snapshot.from_html(html, url="https://shop.test/")
    assert read(snapshot, price=SELECTED) == {"price": price}
