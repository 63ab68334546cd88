"""The word "Free" is a price of zero, unless it is about something else."""

import pytest

from tests.reading.extraction.plain import many, read, record

FREE = "<span class=price>Free</span>"


def prices(body):
    html = f"<h1>Orbit</h1>{body}<button>Add to cart</button>"
    return read(html, price="number", old_price="number")


@pytest.mark.parametrize("word", ["Free", "FREE!", "Free to play", "Kostenlos", "Gratuit", "無料"])
def test_a_free_product_does_not_get_the_price_of_its_add_on(word):
    add_on = "<h2>Add-ons</h2><p><a href=/a>Soundtrack</a> <span class=price>$4.99</span></p>"
    assert prices(f"<p class=price>{word}</p>{add_on}") == {"price": 0}


def test_a_product_that_became_free_has_its_former_price():
    assert prices("<p class=price><s>$9.99</s> <b>Free</b></p>") == {"price": 0, "old_price": 9.99}


@pytest.mark.parametrize(
    "extra",
    [
        f"<p>Shipping: {FREE}</p>",
        f"<p>Returns {FREE}</p>",
        f"<div><p>Click and collect</p><p>{FREE}</p></div>",
        "<p class=shipping-cost>Free</p>",
        "<p class=price>Gluten free</p>",
        "<p class=price><b>Free</b> engraving</p>",
    ],
)
def test_a_free_extra_is_not_the_price(extra):
    assert prices(f"<p>Price on request</p>{extra}") == {}
    assert prices(f"<p>Regular price $20.00</p>{extra}") == {"price": 20}


def test_what_is_free_after_a_price_is_something_else():
    assert prices(f"<p>$20.00</p><h2>Click and collect</h2><p>{FREE}</p>") == {"price": 20}


def test_a_free_item_of_a_list_costs_nothing():
    plans = {"Hobby": FREE, "Pro": "$20", "Team": f"$50</p><p>{FREE}"}
    html = "".join(
        f"<div class=plan><h3><a href=/{name}>{name} plan</a></h3><p>{price}</p></div>"
        for name, price in plans.items()
    )
    found = read(html, items=many(record(name="string", price="number")))["items"]
    assert [each["price"] for each in found] == [0, 20, 50]
