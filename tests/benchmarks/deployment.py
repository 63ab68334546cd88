"""A throwaway site with the app installed, as durable as a real one."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile

import django
import psutil
from django.core.management import call_command

from tests.support.servers import PostgreSQL, Redis

POLICY = {
    "allowed_hosts": ["127.0.0.1"],
    "resource_hosts": ["127.0.0.1"],
    "allowed_networks": ["127.0.0.1/32"],
    "ports": None,
}


@contextlib.contextmanager
def deployment(*, postgresql=False, queue=True, with_admin=False, **browser_ops):
    """Set Django up on SQLite with its default options, or on PostgreSQL with django-rq."""
    settings = {"BROWSER_OPS": {"POLICY": POLICY, "SEARCH_MODEL": False} | browser_ops}
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        database = {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{folder}/db.sqlite3"}
        if postgresql:
            database = stack.enter_context(PostgreSQL(durable=True)).settings
        if postgresql and queue:
            settings["RQ_QUEUES"] = {"browser": stack.enter_context(Redis()).settings}
            settings["BROWSER_OPS"]["QUEUE"] = "browser"
        settings |= {"DATABASES": {"default": database}}
        if not with_admin:
            settings |= {"INSTALLED_APPS": ["django_browser_ops"]}
            settings |= {"MIDDLEWARE": [], "ROOT_URLCONF": None}
        os.environ.update(
            DJANGO_SETTINGS_MODULE="tests.settings", TEST_SETTINGS=json.dumps(settings)
        )
        django.setup()
        call_command("migrate", verbosity=0)
        yield


@contextlib.contextmanager
def running_worker(concurrency=None, processes=1):
    from django_browser_ops.monitoring import live_workers
    from tests.support.waiting import until

    def is_ready():
        pids = {worker.pid, *(child.pid for child in psutil.Process(worker.pid).children())}
        return (
            sum(int(each.name.rpartition(":")[2]) in pids for each in live_workers()) >= processes
        )

    command = ["-m", "django", "runbrowserworker", "--verbosity=0"]
    if concurrency:
        command.append(f"--concurrency={concurrency}")
    if processes > 1:  # The release, which is measured too, has no such flag.
        command.append(f"--processes={processes}")
    with subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL) as worker:
        try:
            until(is_ready, 60)
            yield worker
        finally:
            worker.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                worker.wait(60)
            worker.kill()  # One that hangs must not hold up the other parts.
