import pytest

from tests.reading.extraction.plain import many, read, record, script

OFFER = {
    "@type": "Offer",
    "price": "19.90",
    "priceCurrency": "EUR",
    "availability": "https://schema.org/InStock",
}
LAMP = {"@type": "Product", "name": "Lämp &amp; shade", "sku": 4711, "offers": OFFER}
FACTS = {"title": "string", "price": "number", "currency": "string", "inStock": "boolean"}
PAGES = {
    "json-ld": script(LAMP),
    "references": script(
        {"@graph": [LAMP | {"offers": {"@id": "#offer"}}, OFFER | {"@id": "#offer"}]}
    ),
    "main entity": script({"@type": "ItemPage", "name": "Shop", "mainEntity": LAMP}),
    "microdata": """<div itemscope itemtype="https://schema.org/Product">
        <p itemprop="brand" itemscope><b itemprop="name">Acme</b></p>
        <b itemprop="name">Lämp &amp; shade</b><p itemprop="offers" itemscope>
        <b itemprop="price">19<sup>90</sup> €</b><meta itemprop="priceCurrency" content="EUR">
        <link itemprop="availability" href="https://schema.org/InStock">""",
    "rdfa": """<div typeof="schema:Product"><b property="schema:name">Lämp &amp; shade</b>
        <p property="offers" typeof="Offer"><b property="price" content="19.90"></b>
        <b property="priceCurrency">EUR</b><b property="availability">In stock</b>""",
    "meta": """<meta property="og:title" content="Lämp &amp; shade">
        <meta property="product:price:amount" content="19,90">
        <meta property="product:price:currency" content="eur">
        <meta property="product:availability" content="instock">""",
}


@pytest.mark.parametrize("html", PAGES.values(), ids=PAGES)
def test_each_syntax_gives_the_same_facts(html):
    facts = {"title": "Lämp & shade", "price": 19.9, "currency": "EUR", "inStock": True}
    assert read(html, **FACTS) == facts


def test_the_product_that_the_title_names_is_the_main_one():
    bulb = {"@type": "Product", "name": "Bulb", "sku": "B1", "offers": {"price": 2}}
    products = script([bulb, LAMP])
    assert read(f"{products}<h1>Lämp & shade</h1>", sku="string") == {"sku": "4711"}
    assert read(f"{products}<h1>All our lighting</h1>", sku="string", price="number") == {}


@pytest.mark.parametrize(
    "offers",
    [
        [{"price": 5, "url": "/desk?variant=1"}, {"price": 7, "url": "/desk?variant=2"}],
        [{"price": 5, "availability": "OutOfStock"}, {"price": 7}],
        [{"price": "0.00"}, {"price": 7}],
        {"@type": "AggregateOffer", "lowPrice": 7, "highPrice": 9},
        {"priceSpecification": [{"price": 9, "priceType": "ListPrice"}, {"price": 7}]},
    ],
)
def test_the_offer_is_the_one_a_visitor_gets(offers):
    assert read(script(LAMP | {"offers": offers}), price="number") == {"price": 7}


@pytest.mark.parametrize(
    ("shown", "price"),
    [
        ("<del>€19.90</del> <b>€15.00</b>", 15),
        ('<p class="price">€24.00</p><button>Add to cart</button>', 24),
        ('<p class="price">€24.00</p><p>€19.90 for members</p>', 19.9),
        ("<p>Delivery €4.00</p>", 19.9),
    ],
)
def test_only_a_clearly_shown_price_overrules_an_embedded_one(shown, price):
    assert read(f"{script(LAMP)}<h1>Lämp & shade</h1>{shown}", price="number") == {"price": price}


def test_nested_objects_keep_their_own_facts():
    page = script(LAMP | {"brand": "Acme", "aggregateRating": {"ratingValue": 4.5}})
    assert read(
        page,
        product=record(sku="string"),
        price=record(amount="number", currency="string"),
        brand=record(name="string"),
        rating=record(value="number"),
        seller=record(name="string"),
        shipping=record(price="number"),
    ) == {
        "product": {"sku": "4711"},
        "price": {"amount": 19.9, "currency": "EUR"},
        "brand": {"name": "Acme"},
        "rating": {"value": 4.5},
    }


def test_embedded_lists_and_dates_are_read():
    review = {"author": {"name": "Ann"}, "reviewRating": {"ratingValue": 5}, "reviewBody": "Good"}
    soup = {
        "@type": "Recipe",
        "datePublished": "2024-03-04T10:00:00Z",
        "recipeIngredient": ["1 leek", "Salt"],
        "recipeInstructions": [{"@type": "HowToStep", "text": "Boil."}],
        "image": ["/a.jpg", {"url": "b.jpg"}],
        "review": review,
    }
    assert read(
        script(soup),
        published={"type": "string", "format": "date"},
        ingredients=many("string"),
        steps=many("string"),
        images=many("string"),
        reviews=many(record(author="string", rating="integer", text="string")),
    ) == {
        "published": "2024-03-04",
        "ingredients": ["1 leek", "Salt"],
        "steps": ["Boil."],
        "images": ["https://shop.test/a.jpg", "https://shop.test/lamps/b.jpg"],
        "reviews": [{"author": "Ann", "rating": 5, "text": "Good"}],
    }


def test_an_item_list_fills_a_list_of_products():
    page = script({"@type": "ItemList", "itemListElement": [{"position": 1, "item": LAMP}]})
    wanted = many(record(sku="string", price="number"))
    assert read(page, products=wanted) == {"products": [{"sku": "4711", "price": 19.9}]}


@pytest.mark.parametrize("name", ["items", "products"])
def test_a_list_comes_from_the_item_list_and_not_from_the_products_name(name):
    parts = [{"item": {"@type": "Product", "name": part}} for part in ("Bulb", "Cord")]
    page = script(LAMP) + script({"@type": "ItemList", "itemListElement": parts})
    assert read(page, **{name: many("string")}) == {name: ["Bulb", "Cord"]}
    records = [{"name": "Bulb"}, {"name": "Cord"}]
    assert read(page, **{name: many(record(name="string"))}) == {name: records}


def test_circular_references_end():
    page = script({"@type": "Product", "@id": "a", "sku": "1", "offers": {"@id": "a"}})
    assert read(page, sku="string", price="number") == {"sku": "1"}
