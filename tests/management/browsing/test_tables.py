import pytest

from django_browser_ops.errors import InvalidInput
from django_browser_ops.management.browsing.inputs import read_urls

URLS = ["https://a.test/x,y", "https://b.test/#top"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'name,url\r\nCafé,"https://a.test/x,y"\r\nB,https://b.test/#top\r\n',
        "URL;Price, net\nhttps://a.test/x,y;1,50\n;\nb.test/#top;2",
        'sep=;\n"Name";"Url"\n"Two\nlines";https://a.test/x,y\nShort\nB; https://b.test/#top',
        "\n#\t url \n1\thttps://a.test/x,y\n2\thttps://b.test/#top\n",
        'Links of 30.12.2026,\n,\nname,url\nA,"https://a.test/x,y"\nB,https://b.test/#top\n',
        'Name,Link\nA,"https://a.test/x,y"\nB,https://b.test/#top\n',
        '"https://a.test/x,y",Café,9.99\nhttps://b.test/#top,Pot,19.00\n',
        "https://a.test/x,y;;\nhttps://b.test/#top;;\n",
        "1\thttps://a.test/x,y\n2\tb.test/#top\n",
        "Photo;Website\nc.test/a.png;https://a.test/x,y\nc.test/b.png;https://b.test/#top\n",
        "Website\nhttps://a.test/x,y\nhttps://b.test/#top\n",
        "Product URLs\nhttps://a.test/x,y\nhttps://b.test/#top\n",
        "url\nhttps://a.test/x,y\nhttps://b.test/#top\n",
        "https://a.test/x,y\nhttps://b.test/#top\n",
    ],
)
def test_a_table_gives_its_url_column(tmp_path, text, encoding):
    (path := tmp_path / "list.csv").write_bytes(text.encode(encoding))
    assert [line.url() for line in read_urls(str(path))] == URLS


def test_a_row_is_named_by_its_line(file_of):
    [line] = read_urls(str(file_of("", "name,url", "A,", "B,b.test")))
    assert line.number == 4


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["name,price", "A,9"], "no column is named url in 'name,price'"),
        (["https://a.test/,https://b.test/"], "several columns hold URLs"),
        (["https://a.test/Paris,Texas"], "may be one URL or several columns"),
        (["name,url", '"A,https://a.test/'], "unexpected end of data"),
        (["name,url"], "the list is empty"),
    ],
)
def test_a_table_without_urls_is_refused_with_the_cause(file_of, lines, cause):
    with pytest.raises(InvalidInput, match=cause):
        read_urls(str(file_of(*lines)))


@pytest.mark.parametrize(
    "line",
    [
        "https://a.test/?tags=Red,Blue",
        "https://a.test/map/@1.5,2.25",
        "https://a.test/wiki/Paris,_Texas",
        "https://a.test/?ids=1,2 # first, and best",
    ],
)
def test_a_comma_that_belongs_to_a_url_stays(file_of, line):
    assert [each.text for each in read_urls(str(file_of(line, line)))] == [line.split()[0]] * 2
