import pytest

from tests.reading.extraction.plain import read
from tests.reading.extraction.products.shop import page

SMALL = {"price": 19, "sku": "L-S", "in_stock": True}
LARGE = {"price": 31, "sku": "L-L", "in_stock": False}


def offer(values, number):
    availability = "InStock" if values["in_stock"] else "OutOfStock"
    return {"price": values["price"], "availability": availability, "url": f"/lamp?v={number}"}


VARIANTS = [(SMALL, "Small", 11), (LARGE, "Large", 12)]
GROUP = {
    "@type": "ProductGroup",
    "hasVariant": [
        {"name": f"Desk lamp - {size}", "sku": values["sku"], "offers": offer(values, number)}
        for values, size, number in VARIANTS
    ],
}
OFFERS = {
    "sku": "L-S",
    "offers": [
        {"name": size, "sku": values["sku"], **offer(values, number)}
        for values, size, number in VARIANTS
    ],
}


@pytest.mark.parametrize("data", [GROUP, OFFERS], ids=["group", "offers"])
@pytest.mark.parametrize(
    ("query", "body", "expected"),
    [
        ("", "", SMALL),
        ("?v=12", "", LARGE),
        ("?utm_source=mail&v=12#top", "", LARGE),
        ("?sku=L-L", "", LARGE),
        ("?v=1", "", SMALL),
        ("", '<select><option value="L-S">A<option value="L-L" selected>B</select>', LARGE),
        ("", '<input type="radio" value="11"><input type="radio" value="12" checked>', LARGE),
        ("", "<select><option>Small<option selected>Large - sold out</select>", LARGE),
        ("", '<button>Small</button><button aria-pressed="true">Large</button>', LARGE),
        ("", '<form><input type="hidden" name="id" value="12"></form>', LARGE),
        ("", '<p class="price">$31.00</p>', LARGE),
        ("", '<div class="related"><input type="radio" value="12" checked></div>', SMALL),
    ],
)
def test_the_values_are_those_of_the_variant_shown(data, query, body, expected):
    snapshot = page(body, data=data, url=f"https://shop.test/lamp{query}", price="")
    assert read(snapshot, price="number", sku="string", in_stock="boolean") == expected


def test_the_chosen_variant_borrows_nothing_from_another():
    data = {"offers": [{"sku": "L-S", **offer(SMALL, 11)}, offer(LARGE, 12)]}
    snapshot = page("", data=data, url="https://shop.test/lamp?v=12", price="")
    assert read(snapshot, price="number", sku="string") == {"price": 31}


def test_the_currency_is_that_of_the_offer_shown():
    offers = [{"price": 22, "priceCurrency": "USD"}, {"price": 20, "priceCurrency": "EUR"}]
    snapshot = page("", data={"offers": offers}, price="€20.00")
    assert read(snapshot, price="number", currency="string") == {"price": 20, "currency": "EUR"}


def test_a_fragment_may_name_the_variant():
    offers = [{"price": 19, "url": "/lamp#/size-s"}, {"price": 31, "url": "/lamp#/size-l"}]
    snapshot = page("", data={"offers": offers}, url="https://shop.test/lamp#/size-l", price="")
    assert read(snapshot, price="number") == {"price": 31}
