import json
import os
import tempfile
from pathlib import Path

SECRET_KEY = "tests"
USE_TZ = True
INSTALLED_APPS = ["django_browser_ops"]

# A file, with Django's default options: threads and processes must share it as a site's do.
_DATABASE = Path(tempfile.gettempdir()) / f"browser-ops-tests-{os.getpid()}.sqlite3"
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": ":memory:",
        "TEST": {"NAME": str(_DATABASE)},
    }
}

# A process that a test starts gets that test's settings: see support/processes.py.
globals().update(json.loads(os.environ.get("TEST_SETTINGS", "{}")))
