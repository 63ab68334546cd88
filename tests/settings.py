import tempfile
from pathlib import Path

SECRET_KEY = "tests"
INSTALLED_APPS = ["django_browser_ops"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": Path(tempfile.gettempdir()) / "x"}}
