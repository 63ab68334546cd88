import pytest

from tests.reading.extraction.plain import read

CARDS = "".join(
    f'<div><a href="/{n}"><img src="/{n}.png">Another lamp</a><p class="price">${n}.00</p></div>'
    for n in (5, 6, 7)
)


def shop(offer):
    return f"""<title>Desk lamp | Shop</title><h1 class="logo"><a href="/">Shop</a></h1>
        <p>Free shipping over $50</p><p>Basket: $12.00</p><h1>Desk lamp</h1>
        <div>{offer}</div><button>Add to cart</button><div>{CARDS}</div>"""


@pytest.mark.parametrize(
    "offer",
    [
        "$19.99",
        "19,99 €",
        "19€99",
        "<span>$</span><span>19</span><sup>99</sup>",
        '<div class="price"><div>19</div><div class="cents">99</div><div>zł</div></div>',
        '<span class="price">19.99</span>',
        "<span>$19.99</span><span>2 reviews</span>",
        "<s>$29.99</s> $19.99",
        "Was $29.99 Now $19.99",
        "statt <b>29.99</b><b>CHF 19.99</b>",
        '<b class="oldPrice">$29.99</b> <b>$19.99</b>',
        "<p>Regular price $29.99</p><p>Sale price $19.99</p>",
        "<p>Regular price $19.99</p><p>Shipping $4.00</p>",
        "<p>Save $10.00</p><p>$19.99</p>",
        "<p>$5.00/month</p><p>$19.99</p><p>or 4 payments of $5.00</p>",
        "<p>£16.66 ex VAT</p><p>£19.99 inc VAT</p>",
        '<p class="price" hidden>$1.00</p><p>$19.99</p>',
        "Price: 19.99",
    ],
)
def test_the_current_price_of_the_main_product_is_read(offer):
    assert read(shop(offer), name="string", price="number") == {"name": "Desk lamp", "price": 19.99}


@pytest.mark.parametrize(
    ("offer", "price", "currency"),
    [
        ("1.299,00 €", 1299, "EUR"),
        ("Rp 25.000", 25000, "IDR"),
        ("1 299,- Kč", 1299, "CZK"),
        ("1,299円", 1299, "JPY"),
        ("１２，８００円", 12800, "JPY"),
        ("١٬٢٩٩٫٥٠ ج.م.", 1299.5, "EGP"),
        ("\u200f1,299.90\xa0\u200f₪", 1299.9, "ILS"),
        ("₪\u200e 59", 59, "ILS"),
        ("¥500 千葉", 500, "¥"),
        ("$1,299 CAD", 1299, "CAD"),
        ("$1,299", 1299, "$"),
    ],
)
def test_a_currency_is_a_code_only_where_that_is_certain(offer, price, currency):
    assert read(shop(offer), price="number", currency="string") == {
        "price": price,
        "currency": currency,
    }


@pytest.mark.parametrize("offer", ["$450k", "₹12.5 Lakh", "1万2800円", "3만 5000원"])
def test_a_part_of_a_sum_is_not_its_price(offer):
    assert read(shop(offer), price="number") == {}


def test_the_former_price_and_the_stock_are_read():
    page = shop("<del>$29.99</del> $19.99<p>Sold out</p>")
    assert read(page, original_price="number", in_stock="boolean") == {
        "original_price": 29.99,
        "in_stock": False,
    }


@pytest.mark.parametrize(
    "html",
    [
        shop("Call for a quote"),
        shop("<s>$29.99</s>"),
        f"<h1>All lamps</h1><div>{CARDS}</div>",
        "<h1>Council news</h1><p>The fine was set at $500.</p>",
        "<h1>Driver pays $500 for parking</h1><p>He is sorry.</p>",
        "<h1>Euro 2020</h1>",
        "<h1>Budget</h1><table><tr><td>Roads</td><td>$500</td></tr></table>",
    ],
)
def test_a_page_with_no_price_gives_none(html):
    assert read(html, price="number", currency="string") == {}


@pytest.mark.browser
def test_a_style_sheet_alone_can_say_which_price_is_current(site, snapshot_of):
    style = "<style>.a { text-decoration: line-through } .c { font-size: 2em }</style>"
    offer = '<p class="a">$29.99</p><p class="b">$3.00</p><p class="c">$19.99</p>'
    snapshot = snapshot_of(site.serve("/", style + shop(offer)))
    assert read(snapshot, price="number", old_price="number") == {
        "price": 19.99,
        "old_price": 29.99,
    }
