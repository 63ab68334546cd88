import pytest

from tests.reading.extraction.plain import read, record


@pytest.mark.parametrize(
    "html",
    [
        "<dl><dt>Colour</dt><dd>Red</dd><dt>SKU</dt><dd>AB-12</dd></dl>",
        "<table><tr><th>Artikelnummer</th><td>AB-12</td></tr></table>",
        "<table><tr><td>Size</td><td>M</td><td>Référence</td><td>AB-12</td></tr></table>",
        "<p>Brand: Acme | Product code: AB-12 | Size: M</p>",
        "<p>Brand: Acme, SKU: AB-12, Size: M</p>",
        "<p><b>Brand:</b> Acme <b>Артикул:</b> AB-12 <b>Size:</b> M</p>",
        "<div><div>Item number</div><div>AB-12</div></div>",
        "<div><p>商品番号：</p><p>AB-12</p><p>More</p></div>",
        "<p>Art.-Nr. AB-12</p>",
        "<p>Item #AB-12</p>",
        "<p>SKU: AB-12<button>Copy</button></p>",
        '<h1>Lamp</h1><span class="product-sku">AB-12</span>',
        "<p>Code: SAVE10</p><p>SKU: AB-12</p>",
        '<p hidden>SKU: X1</p><div class="related">SKU: X2</div><p>SKU: AB-12</p>',
    ],
)
def test_a_value_is_found_beside_its_label(html):
    assert read(html, sku="string") == {"sku": "AB-12"}


def test_any_name_or_description_finds_its_label():
    html = """<html lang="de"><p>Battery life: 12 hours</p><p>Gewicht (kg): 1,5</p>
        <p>Waterproof: yes</p><p>Datum: 03.04.2024</p><p>Verfügbarkeit: Nicht auf Lager</p>
        <p>Screen size: 6 in</p><p>Rating: 4,5 von 5</p><p>Width: 30 cm</p>"""
    assert read(
        html,
        batteryLife="integer",
        weight="number",
        is_waterproof="boolean",
        date={"type": "string", "format": "date"},
        in_stock="boolean",
        diagonal={"type": "string", "description": "The screen size, in inches"},
        rating="number",
        dimensions=record(width="number"),
        battery_type="string",
    ) == {
        "batteryLife": 12,
        "weight": 1.5,
        "is_waterproof": True,
        "date": "2024-04-03",
        "in_stock": False,
        "diagonal": "6 in",
        "rating": 4.5,
        "dimensions": {"width": 30},
    }


@pytest.mark.parametrize(
    "html",
    [
        "<ul><li><a href='/b'>Brand</a></li><li><a href='/s'>Sale</a></li></ul>",
        "<table><tr><td>Brand</td><td>Price</td></tr></table>",
        "<div><p>Brand:</p><p>Size: M</p></div>",
        "<p>SKU: not available</p>",
    ],
)
def test_a_label_with_no_value_gives_none(html):
    assert read(html, brand="string", sku="string") == {}


def test_labels_are_read_within_a_selected_scope():
    html = "<p>Size: S</p><section><p>Size: M</p><b>$5</b></section>"
    scoped = record(size="string", price="number") | {"x-selector": "section"}
    assert read(html, box=scoped) == {"box": {"size": "M", "price": 5}}


@pytest.mark.parametrize(
    "value",
    [
        "Dark oak <button>Change</button>",
        "Dark oak<button><b>Copy</b></button> <button>Help</button>",
        "<button>Dark oak</button>",
    ],
)
@pytest.mark.parametrize("page", ["<p>Finish: {}</p>", "<dl><dt>Finish<dd>{}</dl>"])
def test_a_button_after_a_value_is_no_part_of_it(page, value):
    assert read(page.format(value), finish="string") == {"finish": "Dark oak"}


def test_a_button_that_is_no_command_stays_in_the_value():
    html = "<dl><dt>Delivery<dd>Ships to <button>Berlin</button> <button>Change</button></dl>"
    assert read(html, delivery="string") == {"delivery": "Ships to Berlin"}
