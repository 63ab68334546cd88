"""Throwaway PostgreSQL, MariaDB and Redis servers on loopback."""

import contextlib
import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.support.ports import free_port
from tests.support.waiting import until

HOST = "127.0.0.1"


class Server:
    """It keeps its port and its files from ``stop()`` to the next ``start()``."""

    stop_signal = signal.SIGTERM

    def __init__(self):
        self.port = free_port()
        self.process = None

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="browser-ops-"))
        with contextlib.ExitStack() as on_failure:
            on_failure.push(self)
            self.prepare()
            self.start()
            on_failure.pop_all()
        return self

    def __exit__(self, *exc_info):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        """Make what the first start needs."""

    def start(self):
        self.process = self.spawn(self.command())
        until(lambda: self.answers() or self.process.poll() is not None, timeout=60)
        assert self.process.poll() is None, (self.folder / "log").read_text()

    def stop(self, signal_number=None):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal_number or self.stop_signal)
            self.process.wait()

    def spawn(self, command, **options):
        with (self.folder / "log").open("a") as log:
            return subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, **options)


class PostgreSQL(Server):
    """``durable=False`` turns off fsync, which only a power cut would notice."""

    stop_signal = signal.SIGINT

    def __init__(self, *, durable=False):
        super().__init__()
        self.durable = durable

    @staticmethod
    def program(name="postgres"):
        # Debian keeps the server's programs off PATH.
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
        return shutil.which(name) or (str(debian[-1]) if debian else None)

    @property
    def settings(self):
        """An entry for ``DATABASES``."""
        engine = "django.db.backends.postgresql"
        address = {"HOST": HOST, "PORT": self.port}
        return {"ENGINE": engine, "NAME": "postgres", "USER": "postgres"} | address

    def prepare(self):
        if os.geteuid() == 0:
            shutil.chown(self.folder, "nobody")
        initdb = [self.program("initdb"), "data", "--username=postgres", "--auth=trust"]
        status = self.spawn([*initdb, "--encoding=UTF8", "--no-locale", "--no-sync"]).wait()
        assert status == 0, (self.folder / "log").read_text()

    def command(self):
        options = ["-D", "data", "-h", HOST, "-p", str(self.port), "-k", ""]
        return [self.program(), *options, *([] if self.durable else ["-F"])]

    def spawn(self, command):
        if os.geteuid() != 0:
            return super().spawn(command)
        nobody = pwd.getpwnam("nobody")  # PostgreSQL refuses to run as root.
        return super().spawn(command, user=nobody.pw_uid, group=nobody.pw_gid)

    def answers(self):
        with contextlib.suppress(psycopg.OperationalError):
            psycopg.connect(host=HOST, port=self.port, user="postgres").close()
            return True
        return False


class Redis(Server):
    """It saves nothing, so it comes back empty."""

    @staticmethod
    def program():
        return shutil.which("redis-server")

    @property
    def settings(self):
        """An entry for ``RQ_QUEUES``."""
        return {"HOST": HOST, "PORT": self.port, "DB": 0}

    def client(self):
        return redis.Redis.from_url(f"redis://{HOST}:{self.port}", socket_timeout=130)

    def command(self):
        return [self.program(), "--bind", HOST, "--port", str(self.port), "--save", ""]

    def answers(self):
        with contextlib.suppress(redis.ConnectionError), self.client() as client:
            return client.ping()
        return False
