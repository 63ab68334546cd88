"""Decides what a response is, and how its text is encoded, so that all backends agree."""

import contextlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from email.errors import HeaderParseError
from email.header import decode_header, make_header
from enum import Enum, auto
from typing import Self
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import webencodings

from django_browser_ops.errors import UnsupportedContent
from django_browser_ops.values.files import is_office_container

SNIFF_BYTES = 512
"""How much of a body's start ``ContentType.sniff`` and ``ContentType.encoding`` look at."""

_PAGE_TYPES = ("text/html", "application/xhtml+xml")
_TEXT_TYPE = re.compile(
    r"text/(?!event-stream).+|application/.*(json|jsonl|xml|yaml|toml|javascript|csv)"
)
_UNKNOWN_TYPES = ("*/*", "unknown/unknown", "application/unknown")
# Servers send these for any file. Windows registers .csv as Excel's type.
_VAGUE_TYPE = re.compile(r"|.+/(octet-stream|.*download|vnd\.ms-excel)")
_TEXT_FILE = re.compile(r"\.(csv|tsv|txt|md|json|jsonl|ndjson|xml|ya?ml|toml)$", re.IGNORECASE)

_LIST_ITEM = re.compile(r'(?:"[^"]*"|[^,])+')
_MEDIA_TYPE = re.compile(r"\s*([\w.+*-]+/[\w.+*-]+)", re.ASCII)
_CHARSET = re.compile(r"""[;\s]charset=["']?([\w.:-]+)""", re.ASCII | re.IGNORECASE)
_PARAMETER = re.compile(r'(?:^|;)\s*([\w*-]+)\s*=\s*(?:"((?:\\.|[^"\\])*)"?|([^;]*))')
_XML_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)""")
_PDF_START = re.compile(rb"(?:\xef\xbb\xbf|\s)*%PDF-\d")
_OFFICE_NAME = re.compile(r"\.(doc[xm]|xls[xm]?|pp[ts]x|pptm|od[pst])$", re.IGNORECASE)
_OFFICE_TYPE = re.compile(
    r"application/vnd\.(openxmlformats|oasis\.opendocument|ms-(excel|word|pow))"
)
# An archive begins with the name of its first part, which tells an office file from any other.
_OFFICE_START = re.compile(
    rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(\[Content_Types]|(_rels|docProps|customXml|word|xl|ppt)/"
    rb"|mimetype.*opendocument|(content|meta|settings|styles)\.xml|Configurations2/)",
    re.DOTALL,
)
_HTML_START = re.compile(rb"(?:\xef\xbb\xbf|\s)*<(?:!--|!doctype html|[a-z][a-z\d]*[\s>])", re.I)
# The "binary data bytes" of the MIME Sniffing standard.
_BINARY = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Format(Enum):
    """How a response is read. ``OTHER`` cannot be."""

    PAGE = auto()
    TEXT = auto()
    DOCUMENT = auto()
    """A PDF or an office file."""
    OTHER = auto()


def file_name_in(url: str) -> str:
    """Return the last part of a URL's path, which names a download that has no other name."""
    return unquote(urlsplit(url).path.rpartition("/")[2]) or "download"


def _suggested_name(disposition: str) -> str:
    """Return the name in a ``Content-Disposition``. By RFC 6266, ``filename*`` comes first."""
    stated: dict[str, str] = {}
    for key, quoted, bare in _PARAMETER.findall(disposition):
        stated.setdefault(key.lower(), re.sub(r"\\(.)", r"\1", quoted) or bare.strip())
    with contextlib.suppress(ValueError):
        charset, _, escaped = stated.get("filename*", "").split("'", 2)
        if escaped and (encoding := webencodings.lookup(charset)):
            return str(encoding.codec_info.decode(unquote_to_bytes(escaped))[0])
    # Browsers also read a plain name as UTF-8, with percent signs, or as the words of an email.
    name = stated.get("filename", "")
    with contextlib.suppress(UnicodeError):
        name = name.encode("latin-1").decode()
    with contextlib.suppress(HeaderParseError, LookupError, ValueError):
        if name.startswith("=?"):
            return str(make_header(decode_header(name)))
        return unquote(name, errors="strict")
    return name


def is_pdf(start: bytes) -> bool:
    """Return whether a body begins as a PDF, perhaps after the blank lines that a script leaks."""
    return _PDF_START.match(start[:SNIFF_BYTES]) is not None


@dataclass(frozen=True, slots=True, kw_only=True)
class ContentType:
    """What a response's headers say about its body. A part that they leave out is empty."""

    media_type: str
    charset: str
    is_attachment: bool
    file_name: str
    """The name under which a browser would save the body."""

    @classmethod
    def of(cls, headers: Iterable[tuple[str, str]], *, url: str) -> Self:
        """Read a response's headers. Of several types the last counts, as in the Fetch standard."""
        media_type = charset = ""
        disposition = ""
        for name, value in headers:
            if name.lower() == "content-disposition":
                disposition = disposition or value
            for item in _LIST_ITEM.findall(value) if name.lower() == "content-type" else ():
                if (found := _MEDIA_TYPE.match(item)) and found[1].lower() not in _UNKNOWN_TYPES:
                    if found[1].lower() != media_type:
                        media_type, charset = found[1].lower(), ""
                    charset = stated[1] if (stated := _CHARSET.search(item)) else charset
        return cls(
            media_type=media_type,
            charset=charset,
            is_attachment=disposition.lstrip().lower().startswith("attachment"),
            file_name=_suggested_name(disposition) or file_name_in(url),
        )

    @property
    def format(self) -> Format:
        """The format that the headers claim. With no type, they are taken to claim a page."""
        if self.media_type in _PAGE_TYPES or not self.media_type:
            # An attachment is not the site's page, and its scripts must not run as the site.
            if not self.is_attachment:
                return Format.PAGE
        elif _TEXT_TYPE.fullmatch(self.media_type):
            return Format.TEXT
        if self.media_type == "application/pdf":
            return Format.DOCUMENT
        is_text = _VAGUE_TYPE.fullmatch(self.media_type) and _TEXT_FILE.search(self.file_name)
        return Format.TEXT if is_text else Format.OTHER

    @property
    def is_download(self) -> bool:
        """Whether a browser saves the body, and stays on the page that it has open."""
        is_vague = self.media_type and _VAGUE_TYPE.fullmatch(self.media_type)
        return self.is_attachment or bool(is_vague) or self.format is Format.OTHER

    @property
    def is_file(self) -> bool:
        """Whether ``capture=["download"]`` keeps the body: whatever is not a page."""
        return self.is_download or self.format is not Format.PAGE

    def sniff(self, start: bytes) -> Format:
        """Return the format of a body that starts so. Servers mislabel files of all kinds."""
        start, claimed = start[:SNIFF_BYTES], self.format
        if is_pdf(start) or self._is_office_file(start):
            return Format.DOCUMENT
        if claimed in (Format.DOCUMENT, Format.OTHER) or (self.media_type and not self.is_download):
            return claimed
        if claimed is Format.PAGE and _HTML_START.match(start):
            return Format.PAGE
        is_wide = start.startswith(_UTF_16_MARKS) or self.encoding(start).startswith("utf-16")
        # An export may hold a stray control character. In binary data, a tenth of the bytes are.
        is_binary = len(_BINARY.findall(start)) > max(1, len(start) // 50)
        return Format.OTHER if is_binary and not is_wide else Format.TEXT

    def _is_office_file(self, start: bytes) -> bool:
        is_labelled = _OFFICE_TYPE.match(self.media_type) or _OFFICE_NAME.search(self.file_name)
        return is_office_container(start) and bool(is_labelled or _OFFICE_START.search(start))

    def encoding(self, start: bytes) -> str:
        """Return a text's encoding: the header's, its XML declaration's, or else UTF-8.

        The name is the Encoding standard's, whose decoders let a byte order mark override it.
        """
        if stated := webencodings.lookup(self.charset):
            return stated.name
        found = _XML_ENCODING.match(start[:SNIFF_BYTES])
        declared = webencodings.lookup(found[1].decode()) if found else None
        # A declaration that can be read as ASCII is not in UTF-16, whatever it says.
        return declared.name if declared and not declared.name.startswith("utf-16") else "utf-8"


def unreadable_download(label: ContentType) -> UnsupportedContent:
    """Return the error for a body whose format is ``OTHER``."""
    kind = label.media_type[:100] or "no stated type"
    return UnsupportedContent(
        f"The URL gives a download ({kind}), not a page, text, PDF or office file."
    )
