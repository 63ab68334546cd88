import pytest

from django_browser_ops.reading.snapshot import Snapshot
from tests.reading.extraction.products.shop import BUY, answer, page

URL = "https://shop.test/desk-lamp-1080p/d/K7Q2M9XW41?session_id=55512345"
FIELD = '<input type="hidden" name="ref" value="K7Q2M9XW41">'


def sku(body, **arguments):
    return answer(page(body, **arguments), "sku", "string")


@pytest.mark.parametrize(
    "body",
    [
        f"<table><tr><th>Bazaar key<td>K7Q2M9XW41</table>{FIELD}",
        f"<p>Item number: DL-500</p><p>Bazaar key \u200f: \u200eK7Q2M9XW41</p>{FIELD}",
        '<p>Model: DL-500</p><p>Product code: DL-500</p><div data-key="K7Q2M9XW41"></div>',
        "<p>Bazaar key K7Q2M9XW41</p>",
        '<img src="/pictures/K7Q2M9XW41_large.jpg">',
        FIELD,
    ],
)
def test_a_code_in_the_url_that_the_page_repeats_is_inferred(body):
    assert sku(body, url=URL) == ("K7Q2M9XW41", "inferred")


def test_the_canonical_url_counts_as_the_pages_own():
    two_codes = '<link rel="canonical" href="/7700123/K7Q2M9XW41">'
    assert sku(two_codes + FIELD) == ("K7Q2M9XW41", "inferred")
    assert sku(two_codes) is None


def test_the_only_code_in_the_canonical_url_is_the_last_resort():
    assert sku(f'<link rel="canonical" href="{URL}">') == ("K7Q2M9XW41", "inferred")


@pytest.mark.parametrize(
    "body",
    [
        BUY,
        '<p>Records in 1080p</p><div data-quality="1080p"></div>',
        '<input type="hidden" name="s" value="55512345">',
        '<div data-category-id="K7Q2M9XW41"></div>',
        "<p>Model number: K7Q2M9XW41</p>",
        '<div data-sku="A-100"></div><div data-sku="A-200"></div>',
    ],
)
def test_other_codes_are_no_sku(body):
    assert sku(body, url=URL) is None


def test_an_articles_id_is_no_sku():
    article = Snapshot.from_html(f"<h1>Lamps are back</h1><p>They are.</p>{FIELD}", url=URL)
    assert answer(article, "sku", "string") is None


def test_the_buy_buttons_sku_attribute_beats_those_of_sizes():
    body = '<i data-sku="A-100-S"></i><button data-sku="A-100">Add to cart</button>'
    assert sku(body) == ("A-100", "inferred")


@pytest.mark.parametrize(
    ("body", "data", "expected"),
    [
        ("<p>Product code: 88120</p>", {"sku": "88120-M"}, ("88120", "label")),
        ("<p>Model: DL-5</p><p>Item no. 88120</p>", {"sku": "DL-5"}, ("88120", "label")),
        ("<p>Product code: 88120</p>", {"sku": "88120"}, ("88120", "json-ld")),
        ("<p>Code: SAVE20</p>", {"sku": "88120"}, ("88120", "json-ld")),
        ("<p>Product code: DL-5</p>", {"sku": "88120", "mpn": "DL-5"}, ("88120", "json-ld")),
        ("<nav>Product code: 77001</nav>", {"sku": "88120"}, ("88120", "json-ld")),
    ],
)
def test_the_shops_shown_code_beats_an_embedded_one(body, data, expected):
    assert sku(body, data=data) == expected
