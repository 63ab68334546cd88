"""Inspects a document's response before the browser is allowed to show it."""

import base64
from dataclasses import dataclass
from email.message import Message
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from playwright.async_api import CDPSession

from django_browser_ops.errors import BudgetExhausted

_CHUNK_BYTES = 1_000_000
_REDIRECTS = (301, 302, 303, 307, 308)
_TEXT_ENDINGS = ("json", "xml", "yaml", "javascript")


def file_name_in(url: str) -> str:
    """Return the last part of a URL's path, which names a download that has no other name."""
    return unquote(urlsplit(url).path.rpartition("/")[2]) or "download"


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldResponse:
    """A response that DevTools has paused after its headers."""

    cdp: CDPSession
    id: str
    status: int
    headers: dict[str, str]

    @classmethod
    def of(cls, cdp: CDPSession, event: dict[str, Any]) -> Self:
        headers = {each["name"].lower(): each["value"] for each in event["responseHeaders"]}
        return cls(
            cdp=cdp, id=event["requestId"], status=event["responseStatusCode"], headers=headers
        )

    @property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @property
    def is_redirect(self) -> bool:
        return self.status in _REDIRECTS and "location" in self.headers

    @property
    def is_attachment(self) -> bool:
        return self.headers.get("content-disposition", "").lower().startswith("attachment")

    def file_name(self, url: str) -> str:
        """Return the name under which a browser would save the body that came from this URL."""
        declared = Message()
        declared["content-disposition"] = self.headers.get("content-disposition", "")
        return declared.get_filename() or file_name_in(url)

    @property
    def is_html(self) -> bool:
        """Whether to show it as a page. If it states no type, the browser works one out."""
        return (
            self.media_type in ("", "text/html", "application/xhtml+xml") and not self.is_attachment
        )

    @property
    def is_text(self) -> bool:
        kind = self.media_type.partition("/")[0]
        textual = kind == "text" or (
            kind == "application" and self.media_type.endswith(_TEXT_ENDINGS)
        )
        return textual and not self.is_attachment and self.media_type != "text/event-stream"

    async def let_through(self) -> None:
        await self.cdp.send("Fetch.continueRequest", {"requestId": self.id})

    async def show_as_text(self, limit: int) -> None:
        """Show the body as plain text. Chromium would download some types, or use a viewer."""
        declared = Message()
        declared["content-type"] = self.headers["content-type"]
        headers = {
            "Content-Type": f"text/plain; charset={declared.get_content_charset('utf-8')}",
            "X-Content-Type-Options": "nosniff",
        }
        # The type of a response that is merely continued cannot be changed.
        reply = {
            "requestId": self.id,
            "responseCode": self.status,
            "responseHeaders": [{"name": name, "value": value} for name, value in headers.items()],
            "body": base64.b64encode(await (await self.body()).whole(limit)).decode(),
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
        """Return the body, within ``limit``. The gate's own limit counts only compressed bytes."""
        if len(content := await self.first(limit + 1)) > limit:
            raise BudgetExhausted(f"The file is larger than its limit of {limit:,} bytes.")
        return content
