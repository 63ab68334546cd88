"""Reads an HTTP/1 reply as tolerantly as Chromium does.

h11 and llhttp are made to refuse what a browser skips, such as a header line with no colon. That
protects a server from smuggled requests. Here a connection carries one GET at a time, and is used
again only after a reply whose end was certain.
"""

import re
from collections.abc import Callable, Iterator

MAX_HEAD_BYTES = 262_144
"""Chromium's limit. Interim replies and trailers count toward it."""

_STATUS_LINE = re.compile(r".{0,4}?HTTP(?:/(\d\.\d))?\S*(?: +(\d+))?", re.I | re.S | re.ASCII)
_END_OF_HEAD = re.compile(rb"\n\r?\n")
_FOLD = re.compile(r"\r?\n[ \t]+")
_HEADER = re.compile(r"^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.MULTILINE | re.ASCII)
_CHUNK_SIZE = re.compile(rb"([0-9A-Fa-f]{1,16})[ \t]*(?:;.*)?")
_LENGTH = re.compile(r"[0-9]{1,18}")


class BadReply(Exception):
    """A reply cannot be read. The message quotes none of it, since it may hold a cookie."""


class Reply:
    """The reply to one GET. Its head is read at once, and its body through ``chunks``.

    Args:
        receive: Returns the connection's next bytes, or none once it is closed.
    """

    status: int
    headers: tuple[tuple[str, str], ...]
    """Names are in lower case. Values are decoded as Latin-1, which keeps every byte."""

    def __init__(self, receive: Callable[[], bytes]) -> None:
        self._receive = receive
        self._buffer = b""
        self._room = MAX_HEAD_BYTES
        self._read_head()
        while 100 <= self.status < 200:
            self._read_head()
        self._is_chunked = self._version >= "1.1" and "chunked" in self._items("transfer-encoding")
        self._length = None if self._is_chunked else self._stated_length()
        if self.status in (204, 205, 304):
            self._is_chunked, self._length = False, 0
        self._has_ended = self._length == 0

    @property
    def leaves_connection_usable(self) -> bool:
        wishes = self._items("connection")
        stays = "close" not in wishes and (self._version >= "1.1" or "keep-alive" in wishes)
        return stays and self._has_ended and not self._buffer

    def chunks(self) -> Iterator[bytes]:
        if self._is_chunked:
            yield from self._unchunked()
        elif self._length is not None:
            yield from self._take(self._length)
            self._has_ended = True
        else:
            while piece := self._buffer or self._receive():
                self._buffer = b""
                yield piece

    def _read_head(self) -> None:
        searched = 0
        while not (end := _END_OF_HEAD.search(self._buffer, searched, self._room)):
            if len(self._buffer) >= self._room:
                raise BadReply(f"has over {MAX_HEAD_BYTES:,} bytes of headers")
            searched = max(0, len(self._buffer) - 2)
            self._fill()
        head, self._buffer = self._buffer[: end.start()], self._buffer[end.end() :]
        self._room -= end.end()
        if not (start := _STATUS_LINE.match(text := head.decode("latin-1"))):
            raise BadReply("is not HTTP")
        self._version, self.status = start[1] or "1.0", int((start[2] or "200")[:4])
        found = _HEADER.findall(_FOLD.sub(" ", text[start.end() :]).replace("\r", "\n"))
        self.headers = tuple((name.lower(), value.strip(" \t")) for name, value in found)

    def _items(self, header: str) -> set[str]:
        values = (value for name, value in self.headers if name == header)
        return {item.strip().lower() for value in values for item in value.split(",")}

    def _stated_length(self) -> int | None:
        if len(stated := self._items("content-length")) > 1:
            raise BadReply("states several lengths")
        return next((int(each) for each in stated if _LENGTH.fullmatch(each)), None)

    def _unchunked(self) -> Iterator[bytes]:
        while True:
            if not (found := _CHUNK_SIZE.fullmatch(self._line())):
                raise BadReply("has a damaged chunk")
            if not (size := int(found[1], 16)):
                break
            yield from self._take(size)
            if self._line():
                raise BadReply("has a damaged chunk")
        while trailer := self._line():
            self._room -= len(trailer)
        self._has_ended = True

    def _take(self, count: int) -> Iterator[bytes]:
        while count:
            if not self._buffer:
                self._fill()
            piece, self._buffer = self._buffer[:count], self._buffer[count:]
            count -= len(piece)
            yield piece

    def _line(self) -> bytes:
        while b"\n" not in self._buffer and len(self._buffer) < self._room:
            self._fill()
        if (end := self._buffer.find(b"\n", 0, max(0, self._room))) < 0:
            raise BadReply("has a damaged chunk")
        line, self._buffer = self._buffer[:end], self._buffer[end + 1 :]
        return line.removesuffix(b"\r")

    def _fill(self) -> None:
        if not (received := self._receive()):
            raise BadReply("broke off")
        self._buffer += received
