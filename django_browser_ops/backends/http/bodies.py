"""Reads a response's body, and never holds more of it than its limit, however well it is packed."""

import zlib
from collections.abc import Iterator

from django_browser_ops.errors import BudgetExhausted, NavigationFailed, UnsupportedContent

ACCEPT_ENCODING = "gzip"
MAX_BODY_BYTES = 100_000_000
"""A body is held in memory, so this limit applies even under a higher ``max_download_bytes``."""

_PIECE_BYTES = 262_144
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS
_INFLATED = ("gzip", "x-gzip", "deflate")
_NOT_ASKED_FOR = ("br", "zstd", "compress")
_MAX_LAYERS = 2


class Body:
    """A body that is downloaded and unpacked only as far as it is needed."""

    def __init__(self, chunks: Iterator[bytes], *, content_encoding: str) -> None:
        layers = content_encoding.lower().replace(",", " ").split()
        # Browsers ignore a name that is no compression, such as "utf-8".
        packed = [each for each in layers if each in _INFLATED + _NOT_ASKED_FOR]
        if len(packed) > _MAX_LAYERS or set(packed) & set(_NOT_ASKED_FOR):
            named = ", ".join(packed)[:60]
            raise UnsupportedContent(f"The site packed its answer as {named}, without being asked.")
        for _ in packed:
            chunks = _inflated(chunks)
        self._chunks = chunks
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


def _inflated(chunks: Iterator[bytes]) -> Iterator[bytes]:
    inflater, is_empty = zlib.decompressobj(_GZIP_OR_ZLIB), True
    try:
        for chunk in chunks:
            is_empty = False
            # What follows the end of the stream is dropped, as browsers drop it.
            while not inflater.eof and (piece := inflater.decompress(chunk, _PIECE_BYTES)):
                yield piece
                chunk = inflater.unconsumed_tail
    except zlib.error:
        raise NavigationFailed("The page's compression is damaged.", retryable=False) from None
    if not (inflater.eof or is_empty):
        raise NavigationFailed("The download broke off.")
