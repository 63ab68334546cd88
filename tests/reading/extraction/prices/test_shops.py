"""Whole small pages with no structured data, read through the real browser."""

import pytest

from tests.reading.extraction.plain import many, read, record

DATE = {"type": "string", "format": "date"}
TYPES = {str: "string", float: "number", int: "integer", bool: "boolean"}
STYLE = (
    "<style>.big {font-size: 26px} .x {text-decoration: line-through} .r {display: flex}</style>"
)

PAGES = {
    "sale": (
        "en-US",
        """<header>Free shipping over $75 <a href=/cart>Cart $0.00</a></header>
        <h1>Trail Kettle</h1><p>by <a href=/b>Northfold</a></p><p>Item #: TK-2041</p>
        <p><span class=x>$49.00</span> <span class=big>$36.75</span> Save $12.25</p>
        <p>or 4 payments of $9.19</p><p>Only 3 left in stock</p><button>Add to cart</button>
        <h2>You may also like</h2><div class=r><div><a href=/1>Trail Mug Steel</a> $12.00</div>
        <div><a href=/2>Trail Stove Mini</a> $89.00</div></div>""",
        {"name": "Trail Kettle", "price": 36.75, "old_price": 49.0, "sku": "TK-2041"}
        | {"in_stock": True},
    ),
    "german": (
        "de",
        """<h1>Kaffeemühle Rondo</h1><p>Art.-Nr.: 4471-B</p><p>UVP 1.499,00 €</p>
        <p class=big>1.299,– €*</p><p>inkl. MwSt., zzgl. 4,95 € Versand</p>
        <p>Sofort lieferbar</p><button>In den Warenkorb</button>
        <table><tr><td>Hersteller<td>Brandt & Söhne<tr><td>Gewicht<td>2,4 kg
        <tr><td>Farbe<td>Anthrazit<tr><td>EAN<td>4006381333931</table>""",
        {"price": 1299.0, "old_price": 1499.0, "currency": "EUR", "sku": "4471-B"}
        | {"brand": "Brandt & Söhne", "weight_kg": 2.4, "color": "Anthrazit", "in_stock": True}
        | {"ean": "4006381333931"},
    ),
    "french": (
        "fr",
        """<h1>Fauteuil Oslo</h1><p>Réf.&nbsp;: FO-88213</p>
        <p><span class=big>1&#8239;049,90&nbsp;€</span> au lieu de 1&#8239;290,00&nbsp;€</p>
        <p>dont 4,20 € d'éco-participation</p><p>ou 3 x 349,97 €</p><p>Rupture de stock</p>
        <dl><dt>Marque<dd>Atelier Nord<dt>Matière<dd>Chêne<dt>Hauteur<dd>82 cm</dl>""",
        {"price": 1049.9, "old_price": 1290.0, "sku": "FO-88213", "in_stock": False}
        | {"brand": "Atelier Nord", "material": "Chêne", "height_cm": 82},
    ),
    "swiss": (
        "de-CH",
        """<h1>Velo Alpin</h1><div class=big>CHF 2'349.–</div><div>statt CHF 2'799.–</div>
        <ul><li>Artikelnummer 900 412<li>Marke: Gipfel</ul><button>In den Warenkorb</button>""",
        {"price": 2349.0, "old_price": 2799.0, "currency": "CHF", "sku": "900 412"},
    ),
    "specifications": (
        "en-GB",
        """<h1>Aero 14 laptop</h1><p>£749.17 ex VAT</p><p class=big>£899.00 inc VAT</p>
        <p>4.6 out of 5 (1,212 reviews)</p><button>Add to basket</button>
        <table><tr><th colspan=2>Specification<tr><th>Screen size<td>14 in<tr><th>RAM<td>16 GB
        <tr><th>Battery life (hours)<td>11.5<tr><th>Touchscreen<td>No
        <tr><th>Release date<td>03/04/2024</table>""",
        {"price": 899.0, "screen_size": "14 in", "ram_gb": 16, "battery_life_hours": 11.5}
        | {"touchscreen": False, "release_date": "2024-04-03", "rating": 4.6}
        | {"review_count": 1212},
    ),
    "unit price": (
        "de",
        """<h1>Bergkäse 250 g</h1><div><span class=big>4<sup>99</sup> €</span>
        <small>(19,96 € / kg)</small></div><p>Mindestbestellwert 30 €</p>
        <p>4,5 von 5 Sternen</p><p>38 Bewertungen</p><button>Kaufen</button>""",
        {"name": "Bergkäse 250 g", "price": 4.99, "rating": 4.5, "review_count": 38},
    ),
    "no price": (
        "en",
        """<p>Free delivery over $50</p><h1>Oak Bench</h1><p>Price on request</p>
        <h2>Customers also bought</h2><ul><li><a href=/1>Oak stool small</a> <b>$80.00</b>
        <li><a href=/2>Oak table large</a> <b>$480.00</b></ul>""",
        {"name": "Oak Bench", "price": None, "sku": None},
    ),
    "news": (
        "en",
        """<article><h1>Harbour reopens</h1><p>By Mara Quill</p><p>Published 4 March 2024</p>
        <p>The repairs, begun on 9 May 2021, cost $4,000 a day, the council said.</p></article>""",
        {"title": "Harbour reopens", "author": "Mara Quill", "published_date": "2024-03-04"}
        | {"price": None},
    ),
    "french news": (
        "fr",
        """<article><h1>Le port rouvre</h1><p>Publié le 1er août 2024 à 10h30</p>
        <p>Par Léa Morin</p><p>Les travaux ont duré trois ans.</p></article>""",
        {"published_date": "2024-08-01", "author": "Léa Morin"},
    ),
    "event": (
        "de",
        """<h1>Jazz im Hof</h1><p><b>Datum:</b> Sa., 14.09.2024<br><b>Ort:</b> Alte Mühle<br>
        <b>Preis:</b> 18 €</p>""",
        {"date": "2024-09-14", "location": "Alte Mühle", "price": 18.0},
    ),
    "listing": (
        "fr",
        """<h1>Lampes</h1><p>Livraison offerte dès 60 €</p><div class=r>
        <div><a href=/a><h3>Lampe Arc</h3></a><s>59,00 €</s> <b>45,00 €</b></div>
        <div><a href=/b><h3>Lampe Bulle</h3></a><b>1 120,50 €</b></div>
        <div><a href=/c><h3>Lampe Cône</h3></a><b>Dès 19,90 €</b></div></div>""",
        {
            "products": [
                {"name": "Lampe Arc", "price": 45.0},
                {"name": "Lampe Bulle", "price": 1120.5},
                {"name": "Lampe Cône", "price": 19.9},
            ]
        },
    ),
    "price list": (
        "de",
        """<h1>Schrauben</h1><table><tr><th>Art.-Nr.<th>Bezeichnung<th>Preis
        <tr><td>S-1<td>Holzschraube<td>0,12 €<tr><td>S-2<td>Blechschraube<td>0,09 €</table>""",
        {
            "items": [
                {"sku": "S-1", "name": "Holzschraube", "price": 0.12},
                {"sku": "S-2", "name": "Blechschraube", "price": 0.09},
            ]
        },
    ),
}


def schema_for(value, name=""):
    if isinstance(value, dict):
        return record(**{key: schema_for(one, key) for key, one in value.items()})
    if isinstance(value, list):
        return many(schema_for(value[0]))
    return DATE if name.endswith("date") else TYPES.get(type(value), "string")


@pytest.mark.browser
@pytest.mark.parametrize("name", PAGES)
def test_a_plain_schema_is_filled(site, browse, name):
    language, body, values = PAGES[name]
    url = site.serve("/", f"<!doctype html><html lang={language}>{STYLE}{body}")
    result = browse(url, schema=schema_for(values))
    assert result.data == {key: value for key, value in values.items() if value is not None}


def test_selected_items_are_read_as_cards():
    html = """<div class=hit><h3><a href=/a>Arc lamp</a></h3><b>$45</b></div>
        <div class=hit><h3><a href=/b>Cone lamp</a></h3><p>Free delivery over $50</p></div>"""
    hits = many(record(name="string", price="number", url="string")) | {"x-selector": ".hit"}
    assert read(html, hits=hits)["hits"] == [
        {"name": "Arc lamp", "price": 45, "url": "https://shop.test/a"},
        {"name": "Cone lamp", "url": "https://shop.test/b"},
    ]


def test_a_value_in_another_unit_is_left_out():
    assert read("<p>Weight: 800 g</p>", weight_kg="number", weight_g="number") == {"weight_g": 800}


def test_a_sentence_is_no_dateline_or_byline():
    html = "<h1>Harbour</h1><p>It shut on 9 May 2021.</p><p>The pier was painted by Ann Lee</p>"
    assert read(html, date=DATE, author="string") == {}
