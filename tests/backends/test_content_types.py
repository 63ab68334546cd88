import pytest

from django_browser_ops.backends.content_types import ContentType, Format

PAGE, TEXT, DOCUMENT, OTHER = Format
ZIP = b"PK\3\4"


def label(*types, disposition=None, url="https://example.com/file"):
    headers = [("Content-Type", each) for each in types]
    return ContentType.of(
        headers + [("Content-Disposition", disposition)] * bool(disposition), url=url
    )


@pytest.mark.parametrize(
    ("types", "media_type", "charset"),
    [
        (["text/html, text/html"], "text/html", ""),
        (["TEXT/HTML;Charset=GBK", "text/html"], "text/html", "GBK"),
        (["text/plain; charset=gbk, text/html"], "text/html", ""),
        (['text/csv; note="a, b/c"; charset="utf-16"'], "text/csv", "utf-16"),
        (["text/html", "*/*", "nonsense"], "text/html", ""),
        (["text/html charset=utf-8"], "text/html", "utf-8"),
        (["html"], "", ""),
        ([], "", ""),
    ],
)
def test_the_last_valid_type_counts(types, media_type, charset):
    assert (label(*types).media_type, label(*types).charset) == (media_type, charset)


@pytest.mark.parametrize(
    ("media_type", "disposition", "start", "expected"),
    [
        ("text/html", None, b"Hello", PAGE),
        ("text/html", None, b"\xef\xbb\xbf\r\n%PDF-1.7", DOCUMENT),
        ("text/plain", None, b"%PDF-1.7", DOCUMENT),
        ("text/plain", None, b"A PDF starts with %PDF-1.7\x08", TEXT),
        ("text/html", "attachment", b"<p>Hello", OTHER),
        ("text/csv", "attachment", b"a,b", TEXT),
        ("text/csv", "attachment", "a,b".encode("utf-16"), TEXT),
        ("text/csv", "attachment", b"a,b\0c", TEXT),
        ("text/csv", "attachment", ZIP, OTHER),
        ("application/csv", None, b"a,b", TEXT),
        ("application/vnd.ms-excel", "attachment; filename=a.CSV", b"a,b", TEXT),
        ("application/octet-stream", "attachment; filename*=UTF-8''%C3%A4.json", b"[]", TEXT),
        ("application/octet-stream", "attachment; filename=a.csv", ZIP, OTHER),
        ("application/octet-stream", "attachment; filename=a.sh", b"ls", OTHER),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", None, ZIP, DOCUMENT),
        ("text/event-stream", None, b"data: 1", OTHER),
        ("", None, b"\n<!DOCTYPE html>", PAGE),
        ("", None, b"<?xml version='1.0'?><a/>", TEXT),
        ("", None, b"a,b", TEXT),
        ("", None, ZIP, OTHER),
        ("", "attachment; filename=a.txt", b"<p>Hello", TEXT),
    ],
)
def test_headers_and_first_bytes_decide_the_format(media_type, disposition, start, expected):
    assert label(media_type, disposition=disposition).sniff(start) is expected


@pytest.mark.parametrize(
    ("content_type", "start", "encoding"),
    [
        ("text/csv", b"a,b", "utf-8"),
        ("text/csv; charset=latin1", b"a,b", "windows-1252"),
        ("text/csv; charset=nonsense", b"a,b", "utf-8"),
        ("text/xml", b"<?xml version='1.0' encoding = 'Shift_JIS'?>", "shift_jis"),
        ("text/xml; charset=utf-8", b'<?xml version="1.0" encoding="koi8-r"?>', "utf-8"),
        ("text/xml", b'<?xml version="1.0" encoding="UTF-16"?>', "utf-8"),
        ("text/xml", b'<?xml version="1.0"?><a encoding="koi8-r"/>', "utf-8"),
    ],
)
def test_text_is_utf_8_unless_it_says_otherwise(content_type, start, encoding):
    assert label(content_type).encoding(start) == encoding


@pytest.mark.parametrize(
    ("parameters", "name"),
    [
        ("filename=Marz.csv; filename*=UTF-8''M%C3%A4rz.csv", "März.csv"),
        ("FILENAME*=iso-8859-1'de'M%E4rz.csv; filename=Marz.csv", "März.csv"),
        ("filename*=UTF-8''M%E4rz.csv; filename=Marz.csv", "Marz.csv"),
        ("filename*=März.csv; filename=Marz.csv", "Marz.csv"),
        (r'filename="a; filename*=\"b\" 5%.csv"', 'a; filename*="b" 5%.csv'),
        ("filename=März.csv".encode().decode("latin-1"), "März.csv"),
        ("filename=M%C3%A4rz.csv", "März.csv"),
        ('filename="=?UTF-8?Q?M=C3=A4rz.csv?="', "März.csv"),
    ],
)
def test_a_download_is_named_as_rfc_6266_says(parameters, name):
    assert label(disposition=f"attachment; {parameters}").file_name == name
