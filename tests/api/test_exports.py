import csv
import io

import pytest

from django_browser_ops.api.exports import csv_lines, json_lines

NAME = {"type": "string", "x-selector": "b"}
ITEMS = {"type": "array", "x-selector": "li", "items": {"properties": {"name": NAME}}}
LISTING = "<h1>Teas</h1><ul><li><b>Green</b></li><li><b>Black</b></li></ul>"


@pytest.fixture
def table(crawled, site):
    def table(html, schema):
        job = crawled(site.serve("/", html), schema=schema, render="never")
        text = "".join(csv_lines(job)).removeprefix("\ufeff")
        return [row[4:-1] for row in csv.reader(io.StringIO(text))]

    return table


def test_a_list_has_a_row_for_each_item(table):
    assert table(LISTING, ITEMS) == [["name"], ["Green"], ["Black"]]


def test_values_beside_a_list_are_repeated(table):
    schema = {"properties": {"name": {"type": "string", "x-selector": "h1"}, "teas": ITEMS}}
    assert table(LISTING, schema) == [["name", "teas.name"], ["Teas", "Green"], ["Teas", "Black"]]


def test_an_inspection_has_its_title_and_markdown(table):
    assert table("<title>T</title><p>A</p><p>B</p>", None) == [
        ["title", "markdown"],
        ["T", "A\n\nB"],
    ]


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=A1", "'=A1"), ("+1", "'+1"), ("@x", "'@x"), ("-1+2", "'-1+2"), ("-1.5", "-1.5")],
)
def test_a_formula_stays_text(table, text, cell):
    assert table(f"<b>{text}</b>", {"properties": {"name": NAME}})[1] == [cell]


def test_a_record_is_one_line_for_any_reader(crawled, site):
    job = crawled(site.serve("/", "<pre>a\u2028b\x85c</pre>"), render="never")
    assert len("".join(json_lines(job)).splitlines()) == 1


def test_a_long_text_goes_on_in_further_rows(table):
    text = "Fine tea. " * 7_000 + "The end"
    cells = [row[-1] for row in table(f"<p>{text}</p>", None)[1:]]
    assert ("".join(cells), max(map(len, cells))) == (text, 32_000)
