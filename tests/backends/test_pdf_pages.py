import pytest

from tests.support.documents import pdf_of


@pytest.mark.parametrize("arguments", [{}, {"content": "main"}, {"only": "p"}])
def test_each_chunk_of_a_pdf_cites_its_page(read, site, arguments):
    url = site.serve("/a", pdf_of("First boat", "", "Last boat"), content_type="application/pdf")

    chunks = read(url, render="never", **arguments).chunks()

    assert [(each.text, each.url) for each in chunks] == [
        ("First boat", f"{url}#page=1"),
        ("Last boat", f"{url}#page=3"),
    ]
