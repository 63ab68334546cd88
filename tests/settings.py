import json
import os
import tempfile
from pathlib import Path

SECRET_KEY = "tests"
USE_TZ = True
BROWSER_OPS = {"SEARCH_MODEL": False}  # Otherwise each worker would load the model.
INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_browser_ops",
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
ROOT_URLCONF = "tests.urls"
STATIC_URL = "/static/"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]


def _database(name):
    if os.environ.get("TEST_DATABASE") == "postgresql":
        # support/services.py starts the server and fills in its address.
        nowhere = {"NAME": "", "HOST": "/no-server-yet"}
        return {"ENGINE": "django.db.backends.postgresql", "TEST": {"NAME": name}} | nowhere
    # A file, with Django's default options: threads and processes share it as a site's do.
    file = Path(tempfile.gettempdir()) / f"browser-ops-{name}-{os.getpid()}.sqlite3"
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": str(file), "TEST": {"NAME": str(file)}}


DATABASES = {"default": _database("main"), "other": _database("other")}
DATABASES["other"]["TEST"]["DEPENDENCIES"] = []

# A process that a test starts gets that test's settings: see support/processes.py.
globals().update(json.loads(os.environ.get("TEST_SETTINGS", "{}")))
