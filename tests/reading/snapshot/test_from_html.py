import pytest

from django_browser_ops.reading.snapshot.from_html import decode_html


@pytest.mark.parametrize(
    ("start", "encoding", "charset"),
    [
        ("", "utf-8", None),
        ("", "utf-8", "no-such-charset"),
        ("", "cp1252", "ISO-8859-1"),
        ("<meta charset=latin1>", "cp1252", None),
        ("<meta charset=latin1>", "utf-8", "utf-8"),
        ("<meta charset=latin1>", "utf-8-sig", "latin1"),
        ("", "utf-16", "utf-8"),
    ],
)
def test_the_byte_order_mark_beats_the_header_which_beats_the_page(start, encoding, charset):
    html = f"{start}<p>Café, 5 €"
    assert decode_html(html.encode(encoding), charset) == html
