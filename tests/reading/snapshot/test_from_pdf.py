import sys

from django_browser_ops.reading.snapshot.from_pdf import read_pdf
from tests.support.documents import pdf_of


def test_a_pdf_is_read_in_a_server_that_embeds_python(monkeypatch):
    monkeypatch.setattr(sys, "executable", "/usr/bin/uwsgi")
    snapshot = read_pdf(pdf_of("Annual report"), url="https://example.com/", check=lambda: None)

    assert "Annual report" in "".join(snapshot.root.itertext())


def test_a_word_that_is_hyphenated_across_lines_is_whole():
    lines = ") Tj 0 -14 Td (".join(["An inter-", "national and well-", "known fair", "opens"])
    snapshot = read_pdf(pdf_of(lines), url="https://example.com/", check=lambda: None)

    assert snapshot.plain_text == "An international and well-known fair\nopens"
