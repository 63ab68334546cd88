"""Settings for trying the app on one's own machine. Not for deployment."""

import os
from pathlib import Path

BASE_DIR = Path(__file__).resolve().parent.parent

SECRET_KEY = "django-insecure-example-project"
DEBUG = True
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
SITE_PORT = int(os.environ.get("EXAMPLE_PORT", 8000))
SHOP_GIFT_CARD = os.environ.get("EXAMPLE_GIFT_CARD", "LEAF-2468-1357")
SHOP_BUYER_PASSWORD = os.environ.get("EXAMPLE_BUYER_PASSWORD", "kettle-on-at-four")
DEFAULT_EXCEPTION_REPORTER_FILTER = "config.debugging.HidingFilter"

INSTALLED_APPS = [
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_browser_ops",
    "demo",
    "manual",
    "previews",
    "prices",
    "shop",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]

ROOT_URLCONF = "config.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "shop.accounts.shopper_in_templates",
            ]
        },
    }
]
STATIC_URL = "static/"
TIME_ZONE = "UTC"
# No mail leaves this machine. The admin shows each under "Deliveries".
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": os.environ.get("EXAMPLE_SQLITE_PATH", BASE_DIR / "db.sqlite3"),
        # A transaction that reads and then writes would otherwise fail while a worker writes.
        "OPTIONS": {"transaction_mode": "IMMEDIATE"},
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

BROWSER_OPS = {
    "CONTEXT_FACTORY": "config.browser.build_context",
    # The demo downloads no model unless one is named, such as Xenova/all-MiniLM-L6-v2.
    "SEARCH_MODEL": os.environ.get("EXAMPLE_SEARCH_MODEL", False),
}

if url := os.environ.get("EXAMPLE_REDIS_URL"):
    INSTALLED_APPS += ["django_rq"]
    RQ_QUEUES = {"browser": {"URL": url}}
    BROWSER_OPS["QUEUE"] = "browser"
