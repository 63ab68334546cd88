"""Build a snapshot's tree without a browser, from HTML5's parser and the styles in the markup."""

import re
from time import thread_time

import ada_url
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from django_browser_ops.reading.snapshot.form_state import set_initial_state
from django_browser_ops.reading.snapshot.from_browser import Assembly, SerializedFrame
from django_browser_ops.reading.snapshot.parse_limits import parsable_start
from django_browser_ops.reading.snapshot.serializing import (
    MAX_ATTRIBUTE_CHARS,
    Serializer,
    escape,
    well_formed,
)
from django_browser_ops.values.text import storable

MAX_FRAME_DEPTH = 3
MAX_FRAMES_CPU_SECONDS = 2

_TAGS_FOR_EACH_NODE = (
    3  # A start tag, an end tag, and some that are comments or only look like tags.
)
_NOT_XML = re.compile("[\x01-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def decode_html(body: bytes, charset: str | None) -> str:
    """Return a response's HTML as text, given the charset that its header names, if any."""
    return html_to_unicode(charset and f"text/html; charset={charset}", body)[1]


def xml_text(text: str) -> str:
    """Replace the characters that lxml or a database would refuse."""
    return _NOT_XML.sub(" ", storable(text))


def parse_html(
    html: str, *, url: str = "about:blank", max_nodes: int, max_chars: int, is_page: bool = True
) -> Assembly:
    """Return the tree of an HTML document, as a browser would give it if no script changed it.

    Args:
        html: The document.
        url: The document's URL.
        max_nodes: The number of elements after which it is cut off.
        max_chars: The number of characters after which it is cut off.
        is_page: Whether it is a whole page, which is worth a trial if it may be costly to parse.
    """
    page = Assembly(_Page(max_nodes, max_chars).serialize(html, url, depth=0 if is_page else 1))
    set_initial_state(page.root)
    return page


class _Page:
    """Serializes a document and the frames whose markup it holds."""

    def __init__(self, max_nodes: int, max_chars: int) -> None:
        self.max_tags, self.max_chars = _TAGS_FOR_EACH_NODE * max_nodes, max_chars
        self.serializer = Serializer(max_nodes=max_nodes, max_chars=max_chars)
        self.frames_end: float | None = None

    def serialize(self, html: str, url: str, depth: int) -> SerializedFrame:
        whole = storable(html[: self.max_chars]).removeprefix("\ufeff")
        kept = parsable_start(whole, max_tags=self.max_tags, may_try=not depth)
        is_cut = len(html) > self.max_chars or len(kept) < len(whole)
        document = LexborHTMLParser(kept, scripting=True, options=LexborDocumentOptions.WO_EVENTS)
        assert document.root is not None
        xml, base = self.serializer.write(document.root), _base_url(document, url)
        title = document.css_first("title:not(svg *)")
        about = {"base": base, "title": title.text()[:MAX_ATTRIBUTE_CHARS] if title else ""}
        frames = {}
        for index, srcdoc in enumerate(self.serializer.frames):
            if not self._has_room_for_frame(depth):
                is_cut = True
                break
            frames[index] = self.serialize(srcdoc, base, depth + 1)
        about["truncated"] = "true" if is_cut or self.serializer.truncated else "false"
        header = " ".join(f'{name}="{escape(storable(value))}"' for name, value in about.items())
        return SerializedFrame(well_formed(f"<document {header}>{xml}</document>"), frames)

    def _has_room_for_frame(self, depth: int) -> bool:
        self.frames_end = self.frames_end or thread_time() + MAX_FRAMES_CPU_SECONDS
        has_time = thread_time() < self.frames_end
        return depth < MAX_FRAME_DEPTH and has_time and not self.serializer.truncated


def _base_url(document: LexborHTMLParser, url: str) -> str:
    if (base := document.css_first("base[href]")) is None:
        return url
    try:
        joined = ada_url.join_url(url, base.attributes["href"] or "")
    except ValueError:
        return url
    return url if joined.startswith(("data:", "javascript:")) else joined
