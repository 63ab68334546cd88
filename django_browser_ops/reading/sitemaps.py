"""Read a sitemap in any form that sitemaps.org allows: XML, a feed, or a list of URLs."""

import codecs
import gzip
import html
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from itertools import chain

import ada_url
from lxml import etree

from django_browser_ops.errors import InvalidInput, UnsupportedContent
from django_browser_ops.reading.snapshot.from_html import xml_text
from django_browser_ops.values.urls import MAX_URL_LENGTH, parse_url

MAX_SITEMAP_BYTES = 50 * 1024 * 1024
MAX_SITEMAP_URLS = 50_000
# Elements or lines. A full sitemap with translations and images has about half as many.
MAX_SITEMAP_NODES = 1_000_000

_CHUNK_BYTES = 256 * 1024
_GZIP = b"\x1f\x8b"
_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding=["']([\w-]{1,30})""")
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.S)
_ROOT = re.compile(
    r"<(?:\w{1,40}:)?(?:urlset|sitemapindex|rss|rdf|feed)[\s/>]"
    r"|(?P<html><(?:!doctype\s+html|html|head|body)[\s>])",
    re.I,
)
_REFERENCE = re.compile(r"&(amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")
_LINE = re.compile(r"[^\r\n]+")
_INDEX_ENTRY = ("sitemap", "loc")
# An element that holds a URL, after its parent.
_ENTRIES = {("url", "loc"), ("item", "link"), _INDEX_ENTRY}


@dataclass(frozen=True, slots=True, kw_only=True)
class Sitemap:
    """What a sitemap lists, each URL once and in its order.

    Attributes:
        pages: The URLs of pages.
        sitemaps: The URLs of further sitemaps, if it is an index.
        is_cut: Whether it may list more: it is over a limit, or it breaks off.
    """

    pages: list[str]
    sitemaps: list[str]
    is_cut: bool


def read_sitemap(body: bytes, *, url: str) -> Sitemap:
    """Return what a sitemap lists, or raise ``UnsupportedContent`` if the body is no sitemap.

    Args:
        body: The response's body, gzipped or not.
        url: The sitemap's URL, against which entries that start with a slash are resolved.
    """
    found = _Entries(url)
    try:
        _read(_decoded(_unpacked(body)), found)
    except _Cut:
        return found.sitemap(is_cut=True)
    return found.sitemap(is_cut=False)


class _Cut(Exception):
    """The rest of the sitemap is not read."""


class _Entries:
    """The URLs found so far, within the limits."""

    def __init__(self, base: str) -> None:
        self.base = base
        self.is_sitemap: dict[str, bool] = {}
        self.entries = self.nodes = 0

    def count_node(self) -> None:
        self.nodes += 1
        if self.nodes > MAX_SITEMAP_NODES:
            raise _Cut

    def add(self, text: str, *, is_sitemap: bool = False) -> None:
        self.entries += 1
        if self.entries > MAX_SITEMAP_URLS:
            raise _Cut
        with suppress(InvalidInput, ValueError):
            url = ada_url.join_url(self.base, text) if text.startswith("/") else text
            self.is_sitemap.setdefault(parse_url(url).href, is_sitemap)

    def sitemap(self, *, is_cut: bool) -> Sitemap:
        return Sitemap(
            pages=[url for url, is_sitemap in self.is_sitemap.items() if not is_sitemap],
            sitemaps=[url for url, is_sitemap in self.is_sitemap.items() if is_sitemap],
            is_cut=is_cut,
        )


def _unpacked(body: bytes) -> Iterator[bytes]:
    stream = gzip.GzipFile(fileobj=BytesIO(body)) if body.startswith(_GZIP) else BytesIO(body)
    room = MAX_SITEMAP_BYTES
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            yield chunk[:room]
            if (room := room - len(chunk)) < 0:
                raise _Cut
    except (EOFError, gzip.BadGzipFile, zlib.error):
        if room == MAX_SITEMAP_BYTES:
            raise UnsupportedContent("The sitemap is a damaged gzip file.") from None
        raise _Cut from None


def _decoded(chunks: Iterator[bytes]) -> Iterator[str]:
    start = next(chunks, b"")
    return codecs.iterdecode(chain([start], chunks), _encoding(start), errors="replace")


def _encoding(start: bytes) -> str:
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if b"\0" in start[:2]:
        return "utf-16-le" if start[0] else "utf-16-be"
    if declared := _DECLARED_ENCODING.match(start):
        with suppress(LookupError, UnicodeError):
            # A declaration that could be read as ASCII is wrong if it names UTF-16.
            if b"<?xml".decode(name := declared[1].decode(), "replace") == "<?xml":
                return name
    return "utf-8-sig"


def _read(chunks: Iterator[str], found: _Entries) -> None:
    start = next(chunks, "")
    markup = _COMMENT.sub("", start)
    if root := _ROOT.search(markup):
        if root["html"]:
            raise UnsupportedContent("The sitemap's URL gives an HTML page, not a sitemap.")
        # The parser starts at the root, and so never sees a DTD.
        _read_xml(chain([markup[root.start() :]], chunks), found)
    elif start.lstrip().startswith("<"):
        raise UnsupportedContent("The sitemap has no <urlset> or <sitemapindex>, and is no feed.")
    elif re.search(r"^[ \t]*https?://", start, re.I | re.M):
        _read_lines(chain([start], chunks), found)
    else:
        cause = "is neither XML nor a list of URLs" if start.strip() else "is empty"
        raise UnsupportedContent(f"The sitemap {cause}.")


def _read_lines(chunks: Iterable[str], found: _Entries) -> None:
    rest = ""
    for chunk in chain(chunks, ["\n"]):
        lines = _LINE.findall(rest + chunk)
        rest = "" if chunk.endswith(("\r", "\n")) else lines.pop()[: MAX_URL_LENGTH + 1]
        for line in lines:
            found.count_node()
            if line.lstrip()[:4].lower() == "http":
                found.add(line)


def _read_xml(chunks: Iterable[str], found: _Entries) -> None:
    target = _XmlTarget(found)
    # The stubs ask a target for every event, which lxml does not.
    parser = etree.XMLParser(target=target, recover=True)  # type: ignore[arg-type]
    with suppress(etree.XMLSyntaxError):
        for chunk in chunks:
            # Sites leave ampersands bare. With all of them escaped, the parser drops none and
            # meets no entity; the target then resolves the references in a URL.
            parser.feed(xml_text(chunk).replace("&", "&amp;"))
            if target.is_complete:
                return
    raise _Cut


class _XmlTarget:
    """Takes the parser's events, so that no tree is built."""

    def __init__(self, found: _Entries) -> None:
        self.found = found
        self.path: list[str] = []
        self.text = ""
        self.is_complete = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self.found.count_node()
        self.path.append(tag)
        self.text = ""
        is_page = "href" in attributes and attributes.get("rel", "alternate") == "alternate"
        if is_page and self._place() == ("entry", "link"):
            self.found.add(_resolved(attributes["href"]))

    def data(self, text: str) -> None:
        if len(self.text) <= 5 * MAX_URL_LENGTH:
            self.text = (self.text + text).lstrip()

    def end(self, tag: str) -> None:
        if (place := self._place()) in _ENTRIES:
            self.found.add(_resolved(self.text), is_sitemap=place == _INDEX_ENTRY)
        self.path.pop()
        self.is_complete = not self.path

    def close(self) -> None:
        pass

    def _place(self) -> tuple[str, str] | None:
        """Return the names of the parent and the element, unless an extension adds the element."""
        if len(self.path) < 3:
            return None
        outer_space, _, outer = self.path[-2].rpartition("}")
        inner_space, _, inner = self.path[-1].rpartition("}")
        return (outer.lower(), inner.lower()) if outer_space == inner_space else None


def _resolved(text: str) -> str:
    # Only whole references: html.unescape alone would turn "&copy=1" into a sign.
    return _REFERENCE.sub(lambda reference: html.unescape(reference[0]), text).strip()
