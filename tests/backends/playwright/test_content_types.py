"""URLs that give something other than HTML."""

import gzip

import pytest

from django_browser_ops import Budget
from tests.support.documents import pdf_of

pytestmark = pytest.mark.browser

ATTACHMENT = {"Content-Disposition": 'attachment; filename="file"'}
PDF = pdf_of("Annual report", "Second page")


@pytest.mark.parametrize(
    ("content_type", "text", "encoding"),
    [
        ("text/plain", "Grüße,\n  <b>not *markup*</b>", "utf-8"),
        ("text/plain; charset=ISO-8859-1", "Grüße", "latin-1"),
        ('text/plain; charset="shift_jis"', "こんにちは", "shift_jis"),
        ("text/plain", "Grüße", "utf-16"),
        ("text/markdown", "# Título", "utf-8"),
        ("text/csv", "a,b\n1,2", "utf-8-sig"),
        ("application/json", '{"name": "Zoë", "tags": ["<a>"]}', "utf-8"),
        ("application/ld+json", '{"@type": "Thing"}', "utf-8"),
        ("application/rss+xml", "<rss><title>Né</title></rss>", "utf-8"),
    ],
)
def test_text_is_read_as_text(browse, site, content_type, text, encoding):
    result = browse(site.serve("/", text.encode(encoding), content_type=content_type))
    assert (result.status, result.data["markdown"]) == ("ok", text)


def test_compressed_text_is_unpacked(browse, site):
    reply = {"content_type": "application/json", "headers": {"Content-Encoding": "gzip"}}
    assert browse(site.serve("/", gzip.compress(b"[1]"), **reply)).data["markdown"] == "[1]"


@pytest.mark.parametrize(
    "reply",
    [
        {"content_type": "application/pdf"},
        {"content_type": "application/pdf", "headers": ATTACHMENT},
        {"content_type": "application/octet-stream"},
    ],
)
def test_a_pdf_gives_its_text_from_one_request(browse, site, reply):
    url = site.serve("/report", PDF, **reply)
    result = browse(site.serve("/", status=302, headers={"Location": url}))
    assert result.data["markdown"] == "Annual report\n\nSecond page"
    assert (result.final_url, result.http_status, site.hits("/report")) == (url, 200, 1)


@pytest.mark.parametrize(("content", "says"), [(PDF[:40], "damaged"), (pdf_of(""), "no text")])
def test_a_pdf_that_cannot_be_read_says_why(browse, site, content, says):
    error = browse(site.serve("/", content, content_type="application/pdf")).error
    assert error.code == "UNSUPPORTED_CONTENT"
    assert says in error.message


def test_a_pdf_is_bounded_after_unpacking(browse, site):
    reply = {"content_type": "application/pdf", "headers": {"Content-Encoding": "gzip"}}
    url = site.serve("/", gzip.compress(PDF + bytes(2_000_000)), **reply)
    assert browse(url, budget=Budget(max_download_bytes=100_000)).error.code == "BUDGET_EXHAUSTED"


@pytest.mark.parametrize(
    "reply",
    [
        {"content_type": "application/zip"},
        {"content_type": "image/png"},
        {"content_type": "video/mp4"},
        {"content_type": "text/html", "headers": ATTACHMENT},
    ],
)
def test_another_download_is_refused_without_waiting_for_its_end(browse, site, reply):
    headers = reply.get("headers", {}) | {"Content-Length": 10**9}
    url = site.serve("/", b"PK\3\4" * 500, content_type=reply["content_type"], headers=headers)
    error = browse(url, budget=Budget(max_seconds=20)).error
    assert error.code == "UNSUPPORTED_CONTENT"
    assert reply["content_type"] in error.message


def test_no_content_is_not_a_page(browse, site):
    assert browse(site.serve("/", status=204)).error.code == "UNSUPPORTED_CONTENT"


def test_a_page_that_starts_a_download_is_still_read(browse, site):
    site.serve("/file", b"PK", content_type="application/zip")
    url = site.serve("/", "<p>Thanks</p><script>onload = () => location = '/file'</script>")
    result = browse(url)
    assert (result.data["markdown"], result.final_url, site.hits("/file")) == ("Thanks", url, 1)
