"""Inspects a document's response before the browser is allowed to show it."""

import base64
from dataclasses import dataclass
from typing import Any, Self

from playwright.async_api import CDPSession

from django_browser_ops.backends.content_types import ContentType
from django_browser_ops.errors import BudgetExhausted

_CHUNK_BYTES = 1_000_000
_REDIRECTS = (301, 302, 303, 307, 308)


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
    headers: dict[str, str]
    content_type: ContentType

    @classmethod
    def of(cls, cdp: CDPSession, event: dict[str, Any]) -> Self:
        headers = [(each["name"].lower(), each["value"]) for each in event["responseHeaders"]]
        return cls(
            cdp=cdp,
            id=event["requestId"],
            status=event["responseStatusCode"],
            headers=dict(headers),
            content_type=ContentType.of(headers, url=event["request"]["url"]),
        )

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS and "location" in self.headers

    async def let_through(self) -> None:
        await self.cdp.send("Fetch.continueRequest", {"requestId": self.id})

    async def show_as_page(self, content: bytes) -> None:
        """Show a body that has been taken from the browser as HTML."""
        await self._show(content, self.headers | {"content-type": "text/html"})

    async def show_as_text(self, content: bytes) -> None:
        """Show the body as plain text. Chromium would download some types, or use a viewer."""
        plain = f"text/plain; charset={self.content_type.encoding(content)}"
        await self._show(content, {"content-type": plain, "x-content-type-options": "nosniff"})

    async def _show(self, content: bytes, headers: dict[str, str]) -> None:
        # The type of a response that is merely continued cannot be changed.
        reply = {
            "requestId": self.id,
            "responseCode": self.status,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode(content).decode(),
        }
        await self.cdp.send("Fetch.fulfillRequest", reply)

    async def body(self) -> "Body":
        taken = await self.cdp.send("Fetch.takeResponseBodyAsStream", {"requestId": self.id})
        return Body(self.cdp, taken["stream"])


class Body:
    """A held response's body, which is read from DevTools only as far as it is needed."""

    def __init__(self, cdp: CDPSession, stream: str) -> None:
        self._cdp = cdp
        self._stream = stream
        self._content = bytearray()
        self._ended = False

    async def first(self, count: int) -> bytes:
        while not self._ended and (missing := count - len(self._content)) > 0:
            size = min(missing, _CHUNK_BYTES)
            chunk = await self._cdp.send("IO.read", {"handle": self._stream, "size": size})
            data = chunk["data"]
            self._content += base64.b64decode(data) if chunk.get("base64Encoded") else data.encode()
            self._ended = chunk["eof"]
        return bytes(self._content)

    async def whole(self, limit: int) -> bytes:
        return within_limit(await self.first(limit + 1), limit)
