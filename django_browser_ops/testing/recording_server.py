"""A loopback server whose log says what a backend really did."""

import contextlib
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit
from uuid import uuid4

from django_browser_ops.backends import FakePage

HOST = "127.0.0.1"


@dataclass(frozen=True, slots=True, kw_only=True)
class Visit:
    """One request that the server received."""

    path: str
    form: str | None
    cookies: str


class RecordingServer(ThreadingHTTPServer):
    """Serves ``pages`` and logs each request in ``visits``.

    Every response sets a cookie with the value ``cookie``. Connections are not kept alive.
    """

    request_queue_size = 64

    def __init__(self) -> None:
        super().__init__((HOST, 0), _Handler)
        self.origin = f"http://{HOST}:{self.server_port}"
        self.pages: dict[str, FakePage | None] = {}
        self.cookie = uuid4().hex
        self.visits: list[Visit] = []
        self.connected = threading.Event()
        self.stopping = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def answer(self, url: str, form: str | None, cookies: str = "") -> FakePage | None:
        """Log a request from a socket or from ``FakeBackend``, and return its page."""
        path = urlsplit(url).path
        self.connected.set()
        self.visits.append(Visit(path=path, form=form, cookies=cookies))
        return self.pages.get(path, FakePage("<h1>Not found</h1>", status=404))

    def visits_to(self, path: str) -> list[Visit]:
        return [visit for visit in self.visits if visit.path == path]


class _Handler(BaseHTTPRequestHandler):
    """Answers one HTTP request with the server's page for its path."""

    server: RecordingServer

    def handle(self) -> None:
        self.server.connected.set()
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self) -> None:
        self._reply(None)

    def do_POST(self) -> None:
        self._reply(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode())

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _reply(self, form: str | None) -> None:
        page = self.server.answer(self.path, form, self.headers.get("Cookie", ""))
        if page is None or self.server.stopping.wait(page.delay):
            return
        content = page.html.encode()
        self.send_response(page.status)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Set-Cookie", f"visitor={self.server.cookie}; Path=/; Max-Age=600")
        if page.redirect:
            self.send_header("Location", page.redirect)
        self.end_headers()
        self.wfile.write(content)
