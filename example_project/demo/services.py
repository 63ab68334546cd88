"""The two things that run behind the demo: the site and a worker."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import CommandError
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application

HOST = "127.0.0.1"
WORKER_EXIT_SECONDS = 20


@contextmanager
def serve_site() -> Iterator[int]:
    """Serve this project from a thread, and yield its port."""
    with _listen() as server:
        server.set_app(StaticFilesHandler(get_wsgi_application()))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.server_port
        finally:
            server.shutdown()


def _listen() -> ThreadedWSGIServer:
    try:
        return ThreadedWSGIServer((HOST, settings.SITE_PORT), WSGIRequestHandler)
    except OSError:
        return ThreadedWSGIServer((HOST, 0), WSGIRequestHandler)


@contextmanager
def run_worker(site_port: int) -> Iterator[subprocess.Popen[bytes]]:
    """Run ``manage.py runbrowserworker`` as a process of its own, printing only warnings."""
    command = [
        sys.executable,
        str(settings.BASE_DIR / "manage.py"),
        "runbrowserworker",
        f"--settings={settings.SETTINGS_MODULE}",
        "--verbosity=0",
    ]
    environment = os.environ | {"EXAMPLE_PORT": str(site_port)}
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment) as worker:
        try:
            yield worker
        finally:
            worker.terminate()
            try:
                worker.wait(WORKER_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()


def check_running(worker: subprocess.Popen[bytes]) -> None:
    if (status := worker.poll()) is not None:
        raise CommandError(f"The worker stopped with exit status {status}.")
