"""What the small pages of the readiness tests share."""

import base64
import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

HEADING = "<h1>A page with something to read</h1><p id=out></p>"
SHOW = "<script>function show(text) { out.textContent = text || 'Arrived' }</script>"
# Longer than any timer that is waited for. It falls between the usual patience with a busy page
# and that of the ``patient`` fixture.
TOO_LATE = "<script>setTimeout(() => document.body.append('Too late'), 15000)</script>"
SCRIPT = {"content_type": "text/javascript"}

FULL_CHROMIUM = pytest.param(
    "chromium", marks=pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
)


def page(body):
    """A body that is not markup is a script."""
    markup = body if body.startswith("<") else f"<script>{body}</script>"
    return f"<!doctype html>{HEADING}{SHOW}{markup}"


def text(snapshot):
    return snapshot.text(snapshot.root)


def texts(snapshot_of, urls, *, at_once=3, **options):
    """Read several pages at a time, since most of them spend their time waiting."""
    with ThreadPoolExecutor(at_once) as pool:
        found = pool.map(lambda url: text(snapshot_of(url, **options)), urls.values())
        return dict(zip(urls, found, strict=True))


def websocket(message, *, every):
    """Return a route that opens a WebSocket, and sends a short message after each pause."""

    def answer(handler):
        key = handler.headers["Sec-WebSocket-Key"] + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
        handler.send_response(101)
        handler.send_header("Upgrade", "websocket")
        handler.send_header("Connection", "Upgrade")
        accept = base64.b64encode(hashlib.sha1(key.encode()).digest())
        handler.send_header("Sec-WebSocket-Accept", accept.decode())
        handler.end_headers()
        while not handler.server.site.stopping.wait(every):
            handler.wfile.write(bytes([0x81, len(message)]) + message.encode())

    return answer
