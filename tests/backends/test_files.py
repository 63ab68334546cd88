"""URLs that give something other than HTML."""

import gzip
import random

import pytest

from django_browser_ops import Budget
from django_browser_ops.models import Artifact
from tests.support.documents import pdf_of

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
        ("text/xml", '<?xml version="1.0" encoding="ISO-8859-1"?><a>Größe</a>', "latin-1"),
        ("application/rss+xml", "<rss><title>Né</title></rss>", "utf-8"),
    ],
)
def test_text_is_read_as_text(read, site, content_type, text, encoding):
    result = read(site.serve("/", text.encode(encoding), content_type=content_type))
    assert (result.status, result.data["markdown"]) == ("ok", text)


def test_a_text_attachment_is_read_from_one_request(read, site):
    url = site.serve("/", "a,b\nя,2", content_type="text/csv", headers=ATTACHMENT)
    assert (read(url).data["markdown"], site.hits("/")) == ("a,b\nя,2", 1)


@pytest.mark.parametrize(
    ("content_type", "head", "encoding"),
    [
        ("text/html, text/html", "", "utf-8"),
        (None, "", "utf-8"),
        ("text/html", "<meta charset=euc-jp>", "euc-jp"),
    ],
)
def test_a_page_is_utf_8_unless_it_says_otherwise(read, site, content_type, head, encoding):
    url = site.serve("/", f"{head}<p>図書室".encode(encoding), content_type=content_type)
    assert read(url).data["markdown"] == "図書室"


@pytest.mark.browser
def test_a_page_is_shown_to_a_visitor_with_a_mouse(browse, site):
    script = "document.write(matchMedia('(hover: hover) and (pointer: fine)').matches)"
    assert browse(site.serve("/", f"<p><script>{script}</script>")).data["markdown"] == "true"


@pytest.mark.parametrize("charset", ["", "; charset=utf-8", "; charset=iso-8859-1"])
@pytest.mark.browser
def test_a_pdf_labelled_as_html_arrives_unchanged(browse, site, charset):
    noise = random.Random(0).randbytes(5_000)
    pdf = PDF.replace(
        b"trailer", b"9 0 obj<</Length 5000>>stream\n%b\nendstream endobj\ntrailer" % noise
    )
    result = browse(site.serve("/", pdf, content_type=f"text/html{charset}"), capture=["pdf"])
    assert (result.data["markdown"], site.hits("/")) == ("Annual report\n\nSecond page", 1)
    with Artifact.objects.get().file.open() as file:
        assert file.read() == pdf


def test_the_source_of_a_pdf_labelled_as_html_is_kept_out_of_the_page(read, site):
    pdf = PDF.replace(b"trailer", b"%<script>fetch('/run').then(Date)</script>\ntrailer")
    assert (read(site.serve("/", pdf)).status, site.hits("/run")) == ("ok", 0)


def test_compressed_text_is_unpacked(read, site):
    reply = {"content_type": "application/json", "headers": {"Content-Encoding": "gzip"}}
    assert read(site.serve("/", gzip.compress(b"[1]"), **reply)).data["markdown"] == "[1]"


@pytest.mark.parametrize(
    "reply",
    [
        {"content_type": "application/pdf"},
        {"content_type": "application/pdf", "headers": ATTACHMENT},
        {"content_type": "application/octet-stream"},
        {"content_type": "text/plain"},
        {"content_type": None},
    ],
)
def test_a_pdf_gives_its_text_from_one_request(read, site, reply):
    url = site.serve("/report", PDF, **reply)
    result = read(site.serve("/", status=302, headers={"Location": url}))
    assert result.data["markdown"] == "Annual report\n\nSecond page"
    assert (result.final_url, result.http_status, site.hits("/report")) == (url, 200, 1)


@pytest.mark.parametrize(("content", "says"), [(PDF[:40], "damaged"), (pdf_of(""), "no text")])
def test_a_pdf_that_cannot_be_read_says_why(read, site, content, says):
    error = read(site.serve("/", content, content_type="application/pdf")).error
    assert error.code == "UNSUPPORTED_CONTENT"
    assert says in error.message


def test_a_pdf_is_bounded_after_unpacking(read, site):
    reply = {"content_type": "application/pdf", "headers": {"Content-Encoding": "gzip"}}
    url = site.serve("/", gzip.compress(PDF + bytes(2_000_000)), **reply)
    assert read(url, budget=Budget(max_download_bytes=100_000)).error.code == "BUDGET_EXHAUSTED"


@pytest.mark.parametrize(
    "reply",
    [
        {"content_type": "application/zip"},
        {"content_type": "image/png"},
        {"content_type": "video/mp4"},
        {"content_type": "text/html", "headers": ATTACHMENT},
    ],
)
def test_another_download_is_refused_without_waiting_for_its_end(read, site, reply):
    headers = reply.get("headers", {}) | {"Content-Length": 10**9}
    url = site.serve("/", b"PK\3\4" * 500, content_type=reply["content_type"], headers=headers)
    error = read(url, budget=Budget(max_seconds=20)).error
    assert error.code == "UNSUPPORTED_CONTENT"
    assert reply["content_type"] in error.message


def test_no_content_is_not_a_page(read, site):
    assert read(site.serve("/", status=204)).error.code == "UNSUPPORTED_CONTENT"


@pytest.mark.browser
def test_a_page_that_starts_a_download_is_still_read(browse, site):
    site.serve("/file", b"PK", content_type="application/zip")
    url = site.serve("/", "<p>Thanks</p><script>onload = () => location = '/file'</script>")
    result = browse(url)
    assert (result.data["markdown"], result.final_url, site.hits("/file")) == ("Thanks", url, 1)


@pytest.mark.parametrize(
    ("content_type", "text", "encoding"),
    [
        ("text/csv", "Name;Größe;Preis\nJürgen Müller;groß;5 €", "cp1252"),
        ("text/csv; charset=utf-8", "Товар;Цена\nЧайник электрический;500", "cp1251"),
    ],
)
def test_a_file_that_is_not_utf_8_is_guessed_and_warns(read, site, content_type, text, encoding):
    result = read(site.serve("/", text.encode(encoding), content_type=content_type))
    assert (result.data["markdown"], [each.code for each in result.warnings]) == (text, ["GUESSED"])


def test_one_damaged_byte_costs_one_letter_and_warns(read, site):
    result = read(site.serve("/", "Größe €".encode() + b"\xff", content_type="text/plain"))
    assert (result.data["markdown"], result.warnings[0].code) == ("Größe €\ufffd", "GUESSED")
