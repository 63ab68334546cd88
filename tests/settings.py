import json
import os
import tempfile
from pathlib import Path

SECRET_KEY = "tests"
USE_TZ = True
INSTALLED_APPS = ["django_browser_ops"]


def _database(name):
    if os.environ.get("TEST_DATABASE") == "postgresql":
        # support/services.py starts the server and fills in its address.
        nowhere = {"NAME": "", "HOST": "/no-server-yet"}
        return {"ENGINE": "django.db.backends.postgresql", "TEST": {"NAME": name}} | nowhere
    # A file, with Django's default options: threads and processes share it as a site's do.
    file = Path(tempfile.gettempdir()) / f"browser-ops-{name}-{os.getpid()}.sqlite3"
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:", "TEST": {"NAME": str(file)}}


DATABASES = {"default": _database("main"), "other": _database("other")}
DATABASES["other"]["TEST"]["DEPENDENCIES"] = []

# A process that a test starts gets that test's settings: see support/processes.py.
globals().update(json.loads(os.environ.get("TEST_SETTINGS", "{}")))
