"""A sitemap is read in every form that sites write it, within limits."""

import gzip
import tracemalloc

import pytest

from django_browser_ops.errors import UnsupportedContent
from django_browser_ops.reading import sitemaps
from django_browser_ops.reading.sitemaps import Sitemap, read_sitemap
from django_browser_ops.reading.snapshot import Snapshot

A, B = "https://example.com/a", "https://example.com/b"
SPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


def read(body):
    body = body.encode() if isinstance(body, str) else body
    return read_sitemap(body, url="https://example.com/maps/sitemap.xml")


def urlset(*urls):
    entries = "".join(f"<url><loc>{url}</loc><priority>1</priority></url>" for url in urls)
    return f'<urlset xmlns="{SPACE}">{entries}</urlset>'


def declared(encoding):
    return f'<?xml version="1.0" encoding="{encoding}"?>'


FORMS = {
    "urlset": urlset(A, B),
    "no namespace": urlset(A, B).replace(f' xmlns="{SPACE}"', ""),
    "prefixed": f'<s:urlset xmlns:s="{SPACE}"><s:url><s:loc>{A}</s:loc></s:url>'
    f"<s:url><s:loc>{B}</s:loc></s:url></s:urlset>",
    "blank lines first": f"\n\n  {declared('UTF-8')}\n{urlset(A, B)}",
    "a PHP warning first": f"<br /><b>Warning</b>: headers already sent{urlset(A, B)}",
    "a comment first": f"<!-- <html> or <urlset> -->{urlset(A, B)}",
    "junk after": f"{urlset(A, B)}<script>cached()</script>",
    "CDATA and whitespace": urlset(f"\n <![CDATA[ {A} ]]>\n", f"\r\n\t{B}\r\n"),
    "repeats": urlset(A, B, A),
    "control characters": urlset(A, B).replace("<priority>", "<priority>\x00\x0b"),
    "other schemes": urlset(A, "ftp://example.com/", "javascript:x", "", "page", "http://", B),
    "credentials": urlset(A, "https://user:word@example.com/", B),
    "too long": urlset(A, A + "a" * 100_000, B),
    "paths": urlset("/a", "//example.com/b"),
    "extensions": f'<urlset xmlns="{SPACE}" xmlns:image="urn:i" xmlns:xhtml="urn:x"><url>'
    f"<image:image><image:loc>{A}.png</image:loc></image:image><image:loc>{A}.gif</image:loc>"
    f'<xhtml:link rel="alternate" href="{A}/de"/><loc>{A}</loc></url>'
    f"<url><loc>{B}</loc></url></urlset>",
    "an undeclared prefix": f"<urlset><url><loc>{A}</loc><image:image><image:loc>{A}.png"
    f"</image:loc></image:image></url><url><loc>{B}</loc></url></urlset>",
    "text": f"{A}\r\n\r\n# pages\n  {B}",
    "RSS": f"<rss><channel><link>{A}/home</link><image><link>{A}/logo</link></image>"
    f"<item><title>&nbsp;</title><link>{A}</link></item><item><link>{B}</link></item>"
    "</channel></rss>",
    "RSS with permalinks": f"<rss><channel><item><guid>{A}</guid></item><item><guid>{A}?p=2</guid>"
    f'<link>{B}</link></item><item><guid isPermaLink="false">{A}?p=3</guid></item></channel></rss>',
    "RSS with markup": f"<rss><channel><item><description><![CDATA[<html><a href='{A}/x'>&]]>"
    f"</description><link>{A}</link></item><item><link>{B}</link></item></channel></rss>",
    "Atom with a base": '<feed xml:base="/"><entry><link href="a"/></entry>'
    '<entry><link href="b"/></entry></feed>',
    "llms.txt": f"# Works\n\n> Notes.\n\n## Docs\n\n- [A [draft]]({A} 'a'): see\n* [B](../b)\n"
    "- [Top](#top)\n- [Mail](mailto:a@example.com)",
    "llms.txt with bare URLs": f"# Works\r\n- A: {A}.\r\n- B ({B})",
    "RSS 1.0": f'<rdf:RDF xmlns:rdf="urn:r" xmlns="urn:rss"><item><link>{A}</link></item>'
    f"<item><link>{B}</link></item></rdf:RDF>",
    "Atom": f'<feed xmlns="http://www.w3.org/2005/Atom"><link href="{A}/home"/>'
    f'<entry><link rel="edit" href="{A}/edit"/><link href="{A}"/></entry>'
    f'<entry><link rel="alternate" href="{B}"/></entry></feed>',
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", FORMS)
def test_pages_are_listed(form, pack):
    assert read(pack(FORMS[form].encode())) == Sitemap(pages=[A, B], sitemaps=[], is_cut=False)


def test_an_index_lists_sitemaps():
    index = f'<sitemapindex xmlns="{SPACE}"><sitemap><loc>{A}</loc></sitemap></sitemapindex>'
    assert read(index) == Sitemap(pages=[], sitemaps=[A], is_cut=False)


@pytest.mark.parametrize("body", [urlset(), "<urlset/>"])
def test_a_sitemap_may_list_nothing(body):
    assert read(body) == Sitemap(pages=[], sitemaps=[], is_cut=False)


@pytest.mark.parametrize(
    ("named", "used"),
    [
        ("UTF-8", "utf-8-sig"),
        ("UTF-16", "utf-16"),
        ("UTF-16", "utf-16-le"),
        ("UTF-16", "utf-16-be"),
        ("UTF-16", "utf-8"),
        ("ISO-8859-1", "latin-1"),
        ("unheard-of", "utf-8"),
        ("zlib", "utf-8"),
        ("idna", "utf-8"),
    ],
)
def test_encodings(named, used):
    assert read((declared(named) + urlset(f"{A}é")).encode(used)).pages == [f"{A}%C3%A9"]


@pytest.mark.parametrize(
    "query",
    ["x=1&amp;copy=2", "x=1&copy=2", "x=1&#38;copy=2", "x=1&#x26;copy=2", "<![CDATA[x=1&copy=2]]>"],
)
def test_an_ampersand_is_kept_however_it_is_written(query):
    assert read(urlset(f"{A}?{query}")).pages == [f"{A}?x=1&copy=2"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (f"<!DOCTYPE html><title>Not found</title><xmp>{urlset(A)}</xmp>", "an HTML page"),
        (f"<html>\n{A}\n</html>", "an HTML page"),
        ("<Error><Code>AccessDenied</Code></Error>", "no <urlset>"),
        ("Not found", "neither XML nor a list"),
        (b"\x89PNG\r\n\x1a\n\x00", "neither XML nor a list"),
        (" \n", "is empty"),
        ("", "is empty"),
        (b"\x1f\x8bnonsense", "damaged gzip"),
    ],
)
def test_what_is_no_sitemap_is_refused_with_the_cause(body, cause):
    with pytest.raises(UnsupportedContent, match=cause):
        read(body)


@pytest.mark.parametrize("write", [urlset, lambda *urls: "\n".join(urls)])
@pytest.mark.parametrize(("count", "is_cut"), [(50_000, False), (50_001, True)])
def test_urls_past_the_limit_are_cut(write, count, is_cut):
    urls = [f"{A}/{number}" for number in range(count)]
    assert read(write(*urls)) == Sitemap(pages=urls[:50_000], sitemaps=[], is_cut=is_cut)


@pytest.mark.parametrize("body", [urlset(A, B + "cdef"), f"{A}\n{B}cdef"])
def test_no_half_url_is_kept_at_the_limit_on_bytes(body, monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_SITEMAP_BYTES", body.index("cdef"))
    assert read(body) == Sitemap(pages=[A], sitemaps=[], is_cut=True)


def test_a_sitemap_that_breaks_off_is_cut():
    assert read(urlset(A, B).partition("/b<")[0]) == Sitemap(pages=[A], sitemaps=[], is_cut=True)


@pytest.mark.parametrize("start", [f"<urlset><url><loc>{A}</loc></url><url><loc>", f"{A}\n"])
def test_a_gzip_bomb_is_unpacked_no_further_than_the_limit(start, monkeypatch):
    monkeypatch.setattr(sitemaps, "MAX_SITEMAP_BYTES", 2**20)
    gigabyte = gzip.compress(b"x" * 2**20) * 1024
    tracemalloc.start()
    try:
        found = read(gzip.compress(start.encode()) + gigabyte)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found == Sitemap(pages=[A], sitemaps=[], is_cut=True)
    assert peak < 10 * 2**20


def test_no_entity_is_expanded_or_loaded(tmp_path):
    (file := tmp_path / "private").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    dtd = f'<!DOCTYPE urlset [<!ENTITY e0 "ha">{laughs}<!ENTITY f SYSTEM "{file.as_uri()}">]>'
    with pytest.raises(UnsupportedContent, match="declares entities"):
        read(dtd + urlset(f"{A}?&e12;", f"{B}?&f;"))


def test_no_dtd_is_loaded(tmp_path):
    (file := tmp_path / "names.dtd").write_text('<!ENTITY e "private">')
    body = f'<!DOCTYPE urlset SYSTEM "{file.as_uri()}">{urlset(f"{A}?&e;")}'
    assert read(body).pages == [f"{A}?&e;"]


def test_a_sitemap_that_the_parser_gives_up_on_is_cut():
    assert read(urlset(A, "<x>" * 300, B)) == Sitemap(pages=[A], sitemaps=[], is_cut=True)


@pytest.mark.parametrize(
    "text",
    [
        f"# Sitemaps\n\nWrite one like this:\n\n    {urlset(A)}",
        f"Our licence.\nRead it with care.\nIt is also at\n{A}",
        f"# Notes\n\nSome prose.\n\nMore prose.\n\n- [One link]({A})",
        "<catalog><item>Mug</item></catalog>",
    ],
)
def test_a_text_that_only_mentions_urls_is_no_sitemap(text):
    assert sitemaps.sitemap_in(Snapshot.from_text(text, url=A)) is None
