import pytest

from tests.reading.extraction.plain import many, read, record

CASES = [
    ("$19<sup>99</sup>", {"fee": 19.99}),
    ("$1,299<sup><b>99</b></sup>", {"fee": 1299.99}),
    ('<b>1.299</b><b class="cents">99</b> €', {"fee": 1299.99}),
    ("19<sup>,99</sup> €", {"fee": 19.99}),
    ("<b>1</b><b>20</b>", {"fee": 120}),
    ("120<sup>1</sup>", {}),
    ("10<sup>12</sup>", {}),
    ("$19.99<sup>12</sup>", {}),
]


@pytest.mark.parametrize(("html", "data"), CASES)
def test_raised_digits_never_lengthen_a_number(html, data):
    assert read(f"<p>{html}</p>", fee={"type": "number", "x-selector": "p"}) == data
    assert read(f"<dl><dt>Fee</dt><dd>{html}</dd></dl>", fee="number") == data
    table = f"<table><tr><th>Name<th>Fee<tr><td>A<td>{html}</table>"
    rows = many(record(name="string", fee="number"))
    assert read(table, rows=rows) == {"rows": [{"name": "A", **data}]}


def test_an_attribute_is_read_as_it_is_written():
    cents = {"type": "integer", "x-selector": "p", "x-attribute": "data-cents"}
    assert read('<p data-cents="1999">$19<sup>99</sup></p>', cents=cents) == {"cents": 1999}


@pytest.mark.browser
@pytest.mark.parametrize(
    ("html", "data"),
    [
        ('$19<span style="font-size: 10px">99</span>', {"fee": 19.99}),
        ('$<b style="font-size: 30px">19</b><b><i>99</i></b>', {"fee": 19.99}),
        ('$<b style="font-size: 30px">19</b>99', {"fee": 19.99}),
        ('<b style="font-size: 30px">$</b>19<b>99</b>', {"fee": 1999}),
        ('120<span style="font-size: 10px">1</span>', {}),
    ],
)
def test_a_smaller_font_sets_digits_apart(site, browse, html, data):
    schema = record(fee={"type": "number", "x-selector": "p"})
    assert browse(site.serve("/", f"<p>{html}</p>"), schema=schema).data == data


@pytest.mark.browser
def test_cents_in_a_flex_box_are_cents_unless_they_have_words(site, browse):
    box = """<div id={} style="display: flex"><b>$</b> <b style="font-size: 40px">124</b>
        <b>{}</b></div>"""
    schema = record(**{name: {"type": "number", "x-selector": f"#{name}"} for name in "ab"})
    page = box.format("a", "50") + box.format("b", "50 sold")
    assert browse(site.serve("/", page), schema=schema).data == {"a": 124.5}
