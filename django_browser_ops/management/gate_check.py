"""A live test of the gate: a page on one loopback port tries to reach another."""

import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from django_browser_ops.backends import Backend
from django_browser_ops.errors import BrowserOpsError
from django_browser_ops.runtime.context import Context
from django_browser_ops.runtime.leased_operation import leased_operation
from django_browser_ops.values.budget import Budget
from django_browser_ops.values.policy import SourcePolicy
from django_browser_ops.values.request import Request

SECONDS = 15
_HOST = "127.0.0.1"


def gate_fault(backend: Backend) -> str | None:
    """Return what is wrong, or ``None`` if the page loaded and the gate refused its request."""
    with socket.create_server((_HOST, 0)) as forbidden:
        target = f"{_HOST}:{forbidden.getsockname()[1]}"
        try:
            refused = _visit(backend, f'<img src="http://{target}/" onerror="this.id = `failed`">')
            fault = None if target in refused else "The page's request did not come to the gate."
        except BrowserOpsError as error:
            fault = f"The test page was not read: {error.message}"
        if select.select([forbidden], [], [], 0)[0]:
            return "A page reached a forbidden address: this browser goes around the gate."
    return fault


def _visit(backend: Backend, html: str) -> list[str]:
    class Page(BaseHTTPRequestHandler):
        """Serves the test page at every path."""

        def do_GET(self) -> None:
            self.wfile.write(f"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n{html}".encode())

    with ThreadingHTTPServer((_HOST, 0), Page) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            return _refused_at(backend, server.server_port)
        finally:
            server.shutdown()


def _refused_at(backend: Backend, port: int) -> list[str]:
    policy = SourcePolicy(allowed_networks=[_HOST], ports=[port])
    context = Context(actor_id="doctor", run_id="doctor", source_policy=policy)
    url, budget = f"http://{_HOST}:{port}/", Budget(max_seconds=SECONDS)
    request = Request(kind="inspect", url=url, wait_for="#failed", budget=budget)
    operation = leased_operation(request, context)
    session = backend.start(context=context, operation=operation)
    try:
        backend.navigate(session=session, url=request.url, operation=operation)
        return backend.refused(session=session)
    finally:
        backend.end_session(session=session, operation=operation)
