"""Management commands in processes of their own, on the running test's database and settings."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from django.conf import settings
from django.db import connections

from tests.support.waiting import until

ROOT = Path(__file__).parents[2]
_SHARED = ("BASE_DIR", "BROWSER_OPS", "RQ_QUEUES", "DATABASE_ROUTERS")


def environment():
    shared = {name: getattr(settings, name) for name in _SHARED if hasattr(settings, name)}
    if "RQ_QUEUES" in shared:  # For its rqworker command.
        shared["INSTALLED_APPS"] = [*settings.INSTALLED_APPS, "django_rq"]
    shared["DATABASES"] = {alias: connections[alias].settings_dict for alias in connections}
    return os.environ | {
        "DJANGO_SETTINGS_MODULE": "tests.settings",
        "PYTHONPATH": str(ROOT),
        "PYTHONUNBUFFERED": "1",
        "TEST_SETTINGS": json.dumps(shared, default=str),
    }


class Command(subprocess.Popen):
    """``output`` is all that it has printed so far. Leaving the context kills it."""

    def __init__(self, *arguments):
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        super().__init__(
            [sys.executable, "-m", "django", *arguments],
            env=environment(),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=subprocess.STDOUT,
        )

    @property
    def output(self):
        return Path(self._log.name).read_text()

    def until_it_prints(self, text):
        until(lambda: text in self.output or self.poll() is not None, timeout=60)
        assert text in self.output, self.output
        return self

    def __exit__(self, *exc_info):
        self.kill()
        self.wait()
        print(self.output)
        self._log.close()
