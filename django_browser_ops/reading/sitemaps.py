"""Read a list of a site's pages: a sitemap, an index of them, a feed, an llms.txt or plain URLs.

Which of these a file is, if any, is decided by its content. A crawl calls them all sitemaps.
"""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO

import ada_url
from lxml import etree
from w3lib.encoding import html_body_declared_encoding

from django_browser_ops.errors import InvalidInput, UnsupportedContent
from django_browser_ops.reading.llms_txt import MAX_MARKDOWN_CHARS, is_list_of_links, listed_links
from django_browser_ops.reading.snapshot import Element, Snapshot
from django_browser_ops.reading.snapshot.from_html import xml_text
from django_browser_ops.values.urls import parse_url

MAX_SITEMAP_BYTES = 50 * 1024 * 1024
MAX_SITEMAP_URLS = 50_000
MAX_SITEMAP_NODES = 1_000_000
"""Elements or lines. A full sitemap with translations and images has about half as many."""

_GZIP = b"\x1f\x8b"
_START_CHARS = 256 * 1024
_ROOTS = ("urlset", "sitemapindex", "rss", "rdf:rdf", "feed")
_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|(?P<html><(?:!doctype\s+html|html|head|body)[\s>])"
    rf"|(?P<root><(?:\w{{1,40}}:)?(?:{'|'.join(_ROOTS)})(?:\s[^<>]*|/)?>)",
    re.I | re.S,
)
# Sites leave ampersands bare, and a parser that recovers would drop them from a URL.
_AMPERSAND = re.compile(
    r"(<!\[CDATA\[.*?(?:]]>|\Z))|&(?:amp;|(?!(?:#\w{1,8}|lt|gt|quot|apos);))", re.S
)
_LAST = "_last"
_LINE = re.compile(r"[^\r\n]+")
_URL = re.compile(r"\s*https?://\S", re.I)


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


def read_sitemap(body: bytes, *, url: str, is_cut: bool = False) -> Sitemap:
    """Return what a sitemap lists, or raise ``UnsupportedContent`` if the body is no sitemap.

    Args:
        body: The response's body, gzipped or not.
        url: The sitemap's URL, against which its entries are resolved.
        is_cut: Whether the body is only the start of the response.
    """
    content, is_whole = _unpack(body)
    return _read(_decode(content), url, is_cut=is_cut or not is_whole)


def sitemap_in(page: Snapshot) -> Sitemap | None:
    """Return what a text lists that was opened as a page, or ``None`` if it is no sitemap."""
    text = page.plain_text or ""
    # A text about sitemaps may quote one.
    if text.lstrip().startswith("<") or not _root_of(text):
        with suppress(UnsupportedContent):
            return _read(text, page.url, is_cut=page.truncated)
    return None


def is_sitemap_as_html(page: Snapshot) -> bool:
    """Return whether a page is a sitemap or a feed that its server has labelled as HTML."""
    roots = (each for each in page.root.iterfind("body/*") if each.tag in _ROOTS)
    return any(next(each.iter("loc", "item", "entry"), None) is not None for each in roots)


class _Cut(Exception):
    """The rest of the sitemap is not read."""


def _read(text: str, base: str, *, is_cut: bool) -> Sitemap:
    is_index: dict[str, bool] = {}
    try:
        for count, (written, is_sitemap) in enumerate(_entries(text, base, is_cut=is_cut)):
            if count == MAX_SITEMAP_URLS:
                raise _Cut
            with suppress(InvalidInput, ValueError):
                url = ada_url.join_url(base, written) if written.startswith("/") else written
                is_index.setdefault(parse_url(url).href, is_sitemap)
    except _Cut:
        is_cut = True
    return Sitemap(
        pages=[url for url in is_index if not is_index[url]],
        sitemaps=[url for url in is_index if is_index[url]],
        is_cut=is_cut,
    )


def _unpack(body: bytes) -> tuple[bytes, bool]:
    """Return a body's content up to the limit, and whether that is all of it."""
    if not body.startswith(_GZIP):
        return body[:MAX_SITEMAP_BYTES], len(body) <= MAX_SITEMAP_BYTES
    content = BytesIO()
    try:
        with gzip.open(BytesIO(body)) as stream:
            while chunk := stream.read1(min(2**16, MAX_SITEMAP_BYTES - content.tell())):
                content.write(chunk)
            return content.getvalue(), not stream.read(1)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        if not content.tell():
            raise UnsupportedContent("The sitemap is a damaged gzip file.") from None
        return content.getvalue(), False


def _decode(content: bytes) -> str:
    # JSON's rule tells UTF-16 from UTF-8 with or without a byte order mark.
    encoding: str = json.detect_encoding(content)
    declared = html_body_declared_encoding(content)
    # A declaration that can be read as ASCII is wrong if it names any other kind of encoding.
    with suppress(LookupError, UnicodeError):
        if encoding == "utf-8" and declared and b"<?xml".decode(declared, "replace") == "<?xml":
            encoding = declared
    return content.decode(encoding, "replace")


def _entries(text: str, base: str, *, is_cut: bool) -> Iterator[tuple[str, bool]]:
    """Yield each URL as it is written, with whether it is that of another sitemap."""
    start = text[:_START_CHARS]
    if (root := _root_of(start)) and root["root"]:
        if "<!ENTITY" in start[: root.start()]:
            raise UnsupportedContent("The sitemap declares entities, which are never expanded.")
        # The parser starts at the root, and so sees neither a DTD nor a script's stray output.
        if not root["root"].endswith("/>"):
            yield from _xml_entries(text[root.start() :], base)
    elif is_list_of_links(start):
        yield from ((url, False) for url in listed_links(text, base))
        if len(text) > MAX_MARKDOWN_CHARS:
            raise _Cut
    elif root:
        raise UnsupportedContent("The sitemap's URL gives an HTML page, not a sitemap.")
    elif start.lstrip().startswith("<"):
        raise UnsupportedContent("The sitemap has no <urlset> or <sitemapindex>, and is no feed.")
    elif _is_list_of_urls(_LINE.findall(start)):
        for count, line in enumerate(_LINE.finditer(text)):
            if count == MAX_SITEMAP_NODES or (is_cut and line.end() == len(text)):
                raise _Cut
            if _URL.match(line[0]):
                yield line[0], False
    else:
        cause = "is neither XML nor a list of URLs" if start.strip() else "is empty"
        raise UnsupportedContent(f"The sitemap {cause}.")


def _root_of(text: str) -> re.Match[str] | None:
    return next((each for each in _ROOT.finditer(text, 0, _START_CHARS) if each.lastgroup), None)


def _is_list_of_urls(lines: Iterable[str]) -> bool:
    are_urls = [bool(_URL.match(line)) for line in lines if line.strip()[:1] not in ("", "#")]
    return any(are_urls) and 2 * sum(are_urls) >= len(are_urls)


def _xml_entries(xml: str, base: str) -> Iterator[tuple[str, bool]]:
    # A parser that recovers closes whatever is open when it stops. A mark just before the root's
    # end shows that it got there. Without that end, the last text may be half a URL.
    ending = "</" + re.split(r"[\s>]", xml[1:100], maxsplit=1)[0]
    xml = f"{xml[:end]}<{_LAST}/>" if (end := xml.rfind(ending)) > 0 else xml[: xml.rfind("</")]
    source = BytesIO(xml_text(_AMPERSAND.sub(lambda found: found[1] or "&#38;", xml)).encode())
    events = etree.iterparse(
        source, recover=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    permalink, has_link = None, False
    with suppress(etree.XMLSyntaxError):
        for count, (_, element) in enumerate(events):
            if _name(element) == _LAST:
                return
            if count == MAX_SITEMAP_NODES or (parent := element.getparent()) is None:
                break
            # An RSS item needs no link, if its id is one.
            if _name(element) == "guid" and element.get("isPermaLink") != "false":
                permalink = element.text
            if url := (_url_in(element, parent, base) or "").strip():
                has_link = True
                yield url, _name(parent) == "sitemap"
            if _name(element) == "item":
                if permalink and not has_link:
                    yield permalink.strip(), False
                permalink, has_link = None, False
            element.clear()
            del parent[: parent.index(element)]
    raise _Cut


def _url_in(element: Element, parent: Element, base: str) -> str | None:
    """Return the URL of a page or a sitemap that an element holds. Those of extensions are none."""
    if element.tag.rpartition("}")[0] != parent.tag.rpartition("}")[0]:
        return None
    match _name(parent), _name(element):
        case ("url" | "sitemap", "loc") | ("item", "link"):
            return element.text
        case "entry", "link" if element.get("rel", "alternate") == "alternate":
            with suppress(ValueError):
                href = element.get("href")
                return href and ada_url.join_url(ada_url.join_url(base, _base_of(element)), href)
    return None


def _base_of(element: Element) -> str:
    """Return the nearest ``xml:base``, or an empty string."""
    name = "{http://www.w3.org/XML/1998/namespace}base"
    return next(filter(None, (e.get(name) for e in (element, *element.iterancestors()))), "")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2].lower()
