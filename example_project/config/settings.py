"""Settings for trying the app on one's own machine. Not for deployment."""

import os
from pathlib import Path

BASE_DIR = Path(__file__).resolve().parent.parent

SECRET_KEY = "django-insecure-example-project"
DEBUG = True
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]

INSTALLED_APPS = [
    "django.contrib.staticfiles",
    "django_browser_ops",
    "demo",
    "shop",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
]

ROOT_URLCONF = "config.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]
STATIC_URL = "static/"
TIME_ZONE = "UTC"

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": os.environ.get("EXAMPLE_SQLITE_PATH", BASE_DIR / "db.sqlite3"),
    }
}
if name := os.environ.get("EXAMPLE_POSTGRESQL_DATABASE"):
    # libpq reads the rest from PGHOST, PGPORT, PGUSER and PGPASSWORD.
    DATABASES["default"] = {"ENGINE": "django.db.backends.postgresql", "NAME": name}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# A line for each of the shop's requests would bury what the demo prints.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "loggers": {"django.server": {"level": "WARNING"}},
}

# The shop is on loopback, which the default policy refuses.
BROWSER_OPS = {"POLICY": {"allowed_networks": ["127.0.0.0/8"], "ports": None}}

if url := os.environ.get("EXAMPLE_REDIS_URL"):
    INSTALLED_APPS += ["django_rq"]
    RQ_QUEUES = {"browser": {"URL": url}}
    BROWSER_OPS["QUEUE"] = "browser"
