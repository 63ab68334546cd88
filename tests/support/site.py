"""A scriptable web site on loopback that logs every request it gets."""

import contextlib
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.ports import free_port


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    content_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Visit:
    method: str
    path: str
    query: str
    headers: dict
    body: bytes


class Site:
    """``routes`` maps a path to a ``Reply``, or to a function of the handler that returns one.

    A function that returns ``None`` has used the connection itself, which is then closed.
    """

    def __init__(self, host="127.0.0.1"):
        self.routes = {}
        self.visits = []
        self.connections = 0
        self.stopping = threading.Event()
        self.server = _Server((host, free_port()), _Handler)
        self.server.site = self
        self.host, self.port = self.server.server_address

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exc_info):
        self.stopping.set()
        self.server.shutdown()
        self.server.server_close()

    def url(self, path="/"):
        return f"http://{self.host}:{self.port}{path}"

    def serve(self, path, body="", **reply):
        """Answer ``path`` with a fixed reply, or with a function, and return its URL."""
        self.routes[path] = body if callable(body) else Reply(body, **reply)
        return self.url(path)

    def hang(self, path):
        """Accept requests for ``path`` and never answer them."""
        return self.serve(path, delay=3600)

    @property
    def writes(self):
        """The path and body of each request that is not a GET."""
        return [(each.path, each.body.decode()) for each in self.visits if each.method != "GET"]

    def hits(self, path):
        return sum(visit.path == path for visit in self.visits)


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.site.connections += 1
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        site, url = self.server.site, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.visit = Visit(self.command, url.path, url.query, dict(self.headers), body)
        site.visits.append(self.visit)
        reply = site.routes.get(url.path, Reply("Not found", status=404))
        if callable(reply):
            reply = reply(self)
        if reply is None or site.stopping.wait(reply.delay):
            self.close_connection = True
            return
        content = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.content_type, "Content-Length": len(content)}
        for name, value in (headers | reply.headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *args):
        pass
