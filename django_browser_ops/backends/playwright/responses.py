"""Inspects a document's response before the browser is allowed to show it."""

import base64
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import quote

from playwright.async_api import CDPSession

from django_browser_ops.backends.base import FetchedPage
from django_browser_ops.backends.content_types import ContentType
from django_browser_ops.backends.redirects import REDIRECTS
from django_browser_ops.errors import BudgetExhausted
from django_browser_ops.values.files import safe_name

_CHUNK_BYTES = 1_000_000
# A fetched body is already unpacked, and the cookies are already in the browser.
_SPENT_HEADERS = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)


def within_limit(content: bytes, limit: int) -> bytes:
    """Return an unpacked body unless it is too large. The gate counts only compressed bytes."""
    if len(content) > limit:
        raise BudgetExhausted(f"The file is larger than its limit of {limit:,} bytes.")
    return content


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldResponse:
    """A response that DevTools has paused after its headers."""

    cdp: CDPSession
    id: str
    status: int
    headers: list[tuple[str, str]]
    """Each name is in lower case."""
    content_type: ContentType

    @classmethod
    def of(cls, cdp: CDPSession, event: dict[str, Any]) -> Self:
        headers = [(each["name"].lower(), each["value"]) for each in event["responseHeaders"]]
        return cls(
            cdp=cdp,
            id=event["requestId"],
            status=event["responseStatusCode"],
            headers=headers,
            content_type=ContentType.of(headers, url=event["request"]["url"]),
        )

    @property
    def is_redirect(self) -> bool:
        return self.status in REDIRECTS and "location" in dict(self.headers)

    async def let_through(self) -> None:
        await self.cdp.send("Fetch.continueRequest", {"requestId": self.id})

    async def save_as_file(self) -> None:
        """Have the browser download the body, even if it could show it."""
        others = [(name, value) for name, value in self.headers if name != "content-disposition"]
        disposition = f"attachment; filename*=UTF-8''{quote(self.content_type.file_name, safe='')}"
        headers = [*others, ("content-disposition", disposition)]
        reply = {
            "requestId": self.id,
            "responseCode": self.status,
            "responsePhrase": "OK",
            "responseHeaders": [{"name": name, "value": value} for name, value in headers],
        }
        await self.cdp.send("Fetch.continueResponse", reply)

    async def show_name(self) -> None:
        """Show the file's name in place of a body that has been taken from the browser."""
        plain = [("content-type", "text/plain; charset=utf-8")]
        await self._show(safe_name(self.content_type.file_name).encode(), plain)

    async def show_as_page(self, content: bytes) -> None:
        """Show a body that has been taken from the browser as HTML."""
        others = [(name, value) for name, value in self.headers if name != "content-type"]
        await self._show(content, [*others, ("content-type", "text/html")])

    async def show_as_text(self, text: str) -> None:
        """Show the body as plain text. Chromium would download some types, or use a viewer."""
        plain = ("content-type", "text/plain; charset=utf-8")
        await self._show(text.encode(), [plain, ("x-content-type-options", "nosniff")])

    async def _show(self, content: bytes, headers: Iterable[tuple[str, str]]) -> None:
        # The type of a response that is merely continued cannot be changed.
        reply = {
            "requestId": self.id,
            "responseCode": self.status,
            "responsePhrase": "OK" if self.status == 200 else "Status",  # Chromium knows only some.
            "responseHeaders": [{"name": name, "value": value} for name, value in headers],
            "body": base64.b64encode(content).decode(),
        }
        await self.cdp.send("Fetch.fulfillRequest", reply)

    async def body(self) -> "Body":
        taken = await self.cdp.send("Fetch.takeResponseBodyAsStream", {"requestId": self.id})
        return Body(self.cdp, taken["stream"])


@dataclass(frozen=True, slots=True, kw_only=True)
class ReplayedResponse(HeldResponse):
    """A response that was fetched earlier, for a request that DevTools has paused unsent."""

    content: bytes

    @classmethod
    def to(cls, cdp: CDPSession, event: dict[str, Any], page: FetchedPage) -> Self:
        # DevTools refuses a whole response for a malformed header, which the network would skip.
        headers = [
            (name.lower(), re.sub(r"[\0\r\n]", " ", value))
            for name, value in page.headers
            if _HEADER_NAME.fullmatch(name) and name.lower() not in _SPENT_HEADERS
        ]
        return cls(
            cdp=cdp,
            id=event["requestId"],
            status=page.status,
            headers=headers,
            content_type=ContentType.of(headers, url=page.url),
            content=page.body,
        )

    async def let_through(self) -> None:
        await self._show(self.content, self.headers)

    async def body(self) -> "Body":
        return Body(self.cdp, None, self.content)


class Body:
    """A held response's body, which is read from DevTools only as far as it is needed."""

    def __init__(self, cdp: CDPSession, stream: str | None, content: bytes = b"") -> None:
        self._cdp = cdp
        self._stream = stream
        self._content = bytearray(content)
        self._ended = stream is None

    async def first(self, count: int) -> bytes:
        while not self._ended and (missing := count - len(self._content)) > 0:
            size = min(missing, _CHUNK_BYTES)
            chunk = await self._cdp.send("IO.read", {"handle": self._stream, "size": size})
            data = chunk["data"]
            self._content += base64.b64decode(data) if chunk.get("base64Encoded") else data.encode()
            self._ended = chunk["eof"]
        return bytes(self._content[:count])

    async def whole(self, limit: int) -> bytes:
        return within_limit(await self.first(limit + 1), limit)
