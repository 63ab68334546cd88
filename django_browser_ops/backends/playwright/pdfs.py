"""Gets the bytes of a file that the browser has not handed over by itself."""

import contextlib

import webencodings
from playwright.async_api import Error, Request

from django_browser_ops.backends.content_types import SNIFF_BYTES, ContentType, is_pdf
from django_browser_ops.backends.embedded_pdfs import ACCEPT_PDF
from django_browser_ops.backends.playwright import timings
from django_browser_ops.backends.playwright.resources import fetch_resource
from django_browser_ops.backends.playwright.responses import within_limit
from django_browser_ops.backends.playwright.tab import Tab
from django_browser_ops.errors import UnsupportedContent


async def fetch_pdf(tab: Tab, url: str, *, limit: int) -> bytes:
    """Return the PDF that the tab's page embeds, or raise ``UnsupportedContent``."""
    fetch = fetch_resource(
        tab, url, accept=ACCEPT_PDF, seconds=timings.EMBEDDED_PDF, referrer=tab.page.url
    )
    try:
        async with fetch as response:
            if response is None:
                raise UnsupportedContent("Its host did not answer, or is not in resource_hosts.")
            if response.status != 200:
                raise UnsupportedContent(f"The site answered with HTTP status {response.status}.")
            body = await response.body()
            if not is_pdf(await body.first(SNIFF_BYTES)):
                raise UnsupportedContent("It is not a PDF.")
            return await body.whole(limit)
    except Error:
        raise UnsupportedContent("The download broke off.") from None


async def shown_file(request: Request, *, limit: int) -> bytes:
    """Return a file that was labelled as a page, from the browser's copy of the response.

    DevTools cannot show a body's start without holding all of it back, which would slow every page.
    """
    with contextlib.suppress(Error):
        if response := await request.response():
            label = ContentType.of(response.headers.items(), url=request.url)
            return within_limit(_as_sent(await response.body(), label.charset), limit)
    raise UnsupportedContent(
        "The URL gives a file labelled as HTML, which the browser did not keep."
    )


def _as_sent(body: bytes, charset: str) -> bytes:
    """Undo DevTools' conversion to UTF-8, which it applies to a body that decodes without error."""
    encoding = webencodings.lookup(charset)
    if encoding is None or encoding.name == "utf-8":
        return body
    # Unlike Python's, the web's single-byte encodings give an unassigned byte its own code point.
    decode = encoding.codec_info.decode
    bytes_of = {ord(decode(bytes([byte]), "ignore")[0] or chr(byte)): byte for byte in range(256)}
    try:
        return body.decode().translate(bytes_of).encode("latin-1")
    except UnicodeError:
        return body
