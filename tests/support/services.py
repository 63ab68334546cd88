"""A pytest plugin that gives tests their database server and Redis, and lets CI skip nothing."""

import os
import sys

import pytest
from django.conf import settings
from django.core.signals import setting_changed
from django.db import connection
from django.dispatch import receiver

from tests.support.servers import PostgreSQL, Redis


def pytest_collection_modifyitems(config, items):
    """On SQLite, all but the PostgreSQL tests. On a server, only tests that use a database."""

    def belongs(item):
        if any(map(item.get_closest_marker, {"postgresql", "sqlite"} - {connection.vendor})):
            return False
        if connection.vendor == "sqlite":
            return True
        fixtures = {"db", "transactional_db"} & set(item.fixturenames)
        return bool(fixtures or item.get_closest_marker("django_db"))

    config.hook.pytest_deselected(items=[item for item in items if not belongs(item)])
    items[:] = filter(belongs, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def postgresql():
    if not PostgreSQL.program():
        pytest.skip("PostgreSQL is not installed (apt-get install postgresql).")
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if connection.vendor == "postgresql":
        for database in settings.DATABASES.values():
            database.update(request.getfixturevalue("postgresql").settings)


@pytest.fixture
def redis_server():
    if not Redis.program():
        pytest.skip("Redis is not installed (apt-get install redis-server).")
    with Redis() as server:
        yield server


@receiver(setting_changed)
def update_django_rq(*, setting, value, **kwargs):
    """django-rq 3 reads ``RQ_QUEUES`` only once, and each test has a Redis of its own."""
    if setting == "RQ_QUEUES" and (module := sys.modules.get("django_rq.settings")):
        module.QUEUES = value


@pytest.fixture
def queue(redis_server, settings, configure):
    """Dispatch through django-rq, and return the queue."""
    from django_browser_ops.runner.dispatch import get_queue

    settings.RQ_QUEUES = {"browser": redis_server.settings}
    configure(QUEUE="browser")
    yield (queue := get_queue())
    queue.connection.connection_pool.disconnect()
