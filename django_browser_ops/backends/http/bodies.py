"""Reads a response's body, and never holds more of it than its limit, however well it is packed."""

import contextlib
import itertools
import sys
import zlib
from collections.abc import Callable, Iterator

import brotli

from django_browser_ops.errors import BudgetExhausted, NavigationFailed, UnsupportedContent

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip"
MAX_BODY_BYTES = 100_000_000
"""A body is held in memory, so this limit applies even under a higher ``max_download_bytes``."""

_PIECE_BYTES = 262_144
_MAX_LAYERS = 2
_MAX_PADDING_BYTES = 1_000_000
_MAX_ZSTD_FRAMES = 10_000
_GZIP_START = b"\x1f\x8b"
_HAS_CHECKSUM, _HAS_EXTRA, _HAS_NAME_OR_COMMENT = 0b10, 0b100, 0b11000
_ZSTD_WINDOW_BITS = 23  # RFC 9659
_BROKE_OFF = "The download broke off."
_DAMAGED = "The page's compression is damaged."

Chunks = Iterator[bytes]


class Body:
    """A body that is downloaded and unpacked only as far as it is needed."""

    def __init__(self, chunks: Chunks, *, content_encoding: str) -> None:
        layers = content_encoding.lower().replace(",", " ").split()
        # Browsers ignore a name that is no compression, such as "utf-8".
        packed = [each for each in layers if each in _UNPACKERS or each == "compress"]
        if len(packed) > _MAX_LAYERS or "compress" in packed:
            named = ", ".join(packed)[:60]
            raise UnsupportedContent(f"The site packed its answer as {named}, without being asked.")
        content = chunks
        for depth, name in enumerate(reversed(packed)):
            content = _unpacked(self._unpadded(content) if depth else content, _UNPACKERS[name])
        # What follows the packed content is read, so that the connection can be used again, but
        # it is not unpacked.
        self._chunks = itertools.chain(content, (b"" for _ in chunks))
        self._content = bytearray()

    def first(self, count: int) -> bytes:
        """Return at least ``count`` bytes from the start, or the whole body if it is shorter."""
        self._read(count)
        return bytes(self._content)

    def whole(self, limit: int) -> bytes:
        limit = min(limit, MAX_BODY_BYTES)
        self._read(limit + 1)
        if len(self._content) > limit:
            self._content.clear()
            raise BudgetExhausted(f"The response is larger than its limit of {limit:,} bytes.")
        return bytes(self._content)

    def _read(self, count: int) -> None:
        while len(self._content) < count and (chunk := next(self._chunks, None)) is not None:
            self._content += chunk

    def _unpadded(self, chunks: Chunks) -> Chunks:
        """Yield what lies between two layers, where no limit of the network applies."""
        size = 0
        for chunk in chunks:
            yield chunk
            if (size := size + len(chunk)) > 2 * len(self._content) + _MAX_PADDING_BYTES:
                raise NavigationFailed(_DAMAGED, retryable=False)


def _unpacked(chunks: Chunks, unpack: Callable[[bytes, Chunks], Chunks]) -> Chunks:
    start = b""
    while len(start) < len(_GZIP_START) and (chunk := next(chunks, None)) is not None:
        start += chunk
    try:
        if start:
            yield from unpack(start, chunks)
    except (zlib.error, brotli.error, zstd.ZstdError):
        raise NavigationFailed(_DAMAGED, retryable=False) from None


def _inflated(start: bytes, rest: Chunks) -> Chunks:
    """Unpack gzip, zlib or raw deflate, whichever it is. Servers mix their names up."""
    is_gzip = start.startswith(_GZIP_START)
    is_zlib = start[0] & 0x0F == zlib.DEFLATED and int.from_bytes(start[:2]) % 31 == 0
    # Only the deflate stream within is read, since browsers do without the checksum after it.
    if is_gzip:
        start = _after_gzip_header(start, rest)
    elif is_zlib:
        start = start[2:]
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    for chunk in itertools.chain([start], rest):
        while not inflater.eof and (piece := inflater.decompress(chunk, _PIECE_BYTES)):
            yield piece
            chunk = inflater.unconsumed_tail
        if inflater.eof:
            return
    raise NavigationFailed(_BROKE_OFF)


def _after_gzip_header(start: bytes, rest: Chunks) -> bytes:
    """Return what has arrived after the header, whose parts are in section 2.3 of RFC 1952."""
    while True:
        with contextlib.suppress(IndexError, ValueError):  # The header has not all arrived.
            flags, end = start[3], 10
            if flags & _HAS_EXTRA:
                end += 2 + start[10] + 256 * start[11]
            for _ in range((flags & _HAS_NAME_OR_COMMENT).bit_count()):
                end = start.index(0, end) + 1
            if (end := end + 2 * bool(flags & _HAS_CHECKSUM)) <= len(start):
                return start[end:]
        if len(start) > _PIECE_BYTES:
            raise NavigationFailed(_DAMAGED, retryable=False)
        if (chunk := next(rest, None)) is None:
            raise NavigationFailed(_BROKE_OFF)
        start += chunk


def _from_brotli(start: bytes, rest: Chunks) -> Chunks:
    unpacker = brotli.Decompressor()
    for chunk in itertools.chain([start], rest):
        while not unpacker.is_finished():
            piece, chunk = unpacker.process(chunk, output_buffer_limit=_PIECE_BYTES), b""
            if not piece and unpacker.can_accept_more_data():
                break
            yield piece
        if unpacker.is_finished():
            return
    raise NavigationFailed(_BROKE_OFF)


def _from_zstd(start: bytes, rest: Chunks) -> Chunks:
    options: dict[int, int] = {zstd.DecompressionParameter.window_log_max: _ZSTD_WINDOW_BITS}
    frame, count = zstd.ZstdDecompressor(options=options), 1
    for chunk in itertools.chain([start], rest):
        while chunk or not (frame.eof or frame.needs_input):
            if frame.eof:
                if (count := count + 1) > _MAX_ZSTD_FRAMES:
                    raise NavigationFailed(_DAMAGED, retryable=False)
                frame = zstd.ZstdDecompressor(options=options)
            yield frame.decompress(chunk, _PIECE_BYTES)
            chunk = frame.unused_data
    if not frame.eof:
        raise NavigationFailed(_BROKE_OFF)


_UNPACKERS = {
    "gzip": _inflated,
    "x-gzip": _inflated,
    "deflate": _inflated,
    "br": _from_brotli,
    "zstd": _from_zstd,
}
