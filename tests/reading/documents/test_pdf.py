from django_browser_ops.reading.documents import pdf
from django_browser_ops.reading.documents.document import Limits
from tests.support.documents import pdf_of


def test_a_word_that_is_hyphenated_across_lines_is_whole():
    lines = ") Tj 0 -14 Td (".join(["An inter-", "national and well-", "known fair", "opens"])

    assert "An international and well-known fair" in pdf.read(pdf_of(lines), Limits()).html
