"""The two things that run behind the demo: the site and a worker."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application

HOST = "127.0.0.1"
USUAL_PORT = 8000
WORKER_EXIT_SECONDS = 20


@contextmanager
def serve_site() -> Iterator[str]:
    """Serve this project from a thread, and yield its origin."""
    with _listen() as server:
        server.set_app(StaticFilesHandler(get_wsgi_application()))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


def _listen() -> ThreadedWSGIServer:
    try:
        return ThreadedWSGIServer((HOST, USUAL_PORT), WSGIRequestHandler)
    except OSError:
        return ThreadedWSGIServer((HOST, 0), WSGIRequestHandler)


@contextmanager
def run_worker() -> Iterator[subprocess.Popen[bytes]]:
    """Run ``manage.py runbrowserworker`` as a process of its own, printing only warnings."""
    command = [
        sys.executable,
        str(settings.BASE_DIR / "manage.py"),
        "runbrowserworker",
        f"--settings={settings.SETTINGS_MODULE}",
        "--verbosity=0",
    ]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as worker:
        try:
            yield worker
        finally:
            worker.terminate()
            try:
                worker.wait(WORKER_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
