"""The two things that run behind the demo: the site and a worker."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import CommandError
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler
from django.core.wsgi import get_wsgi_application

HOST = "127.0.0.1"
WORKER_EXIT_SECONDS = 20
QUICK_DEATH_SECONDS = 10
MAX_QUICK_DEATHS = 4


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


class Worker:
    """``manage.py runbrowserworker`` as a process of its own, printing only warnings."""

    def __init__(self, site_port: int) -> None:
        self._site_port = site_port
        self._quick_deaths = 0
        self._start()

    def keep_running(self) -> None:
        """Start it again if it has died, as a deployment's supervisor would."""
        if (status := self.process.poll()) is None:
            return
        is_quick = time.monotonic() - self._started < QUICK_DEATH_SECONDS
        self._quick_deaths = self._quick_deaths + 1 if is_quick else 0
        if self._quick_deaths == MAX_QUICK_DEATHS:
            raise CommandError(f"The worker keeps stopping, with exit status {status}.")
        self._start()
        print(f"The worker stopped. Started another (process {self.process.pid}).", flush=True)

    def close(self) -> None:
        with self.process:
            self.process.terminate()
            try:
                self.process.wait(WORKER_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                self.process.kill()
            except KeyboardInterrupt:
                self.process.terminate()  # A second signal aborts what it has in hand.
                raise

    def _start(self) -> None:
        command = [
            sys.executable,
            str(settings.BASE_DIR / "manage.py"),
            "runbrowserworker",
            f"--settings={settings.SETTINGS_MODULE}",
            "--verbosity=0",
        ]
        environment = os.environ | {"EXAMPLE_PORT": str(self._site_port)}
        # In a session of its own, it misses the terminal's Ctrl-C and is signalled only by close().
        self.process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, env=environment, start_new_session=True
        )
        self._started = time.monotonic()
