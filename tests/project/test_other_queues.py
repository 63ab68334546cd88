"""The how-to's own code runs under Celery and django.tasks."""

import re
import sys
from importlib import import_module
from pathlib import Path

import django
import pytest
from celery import Celery
from celery.contrib.testing.worker import start_worker

from django_browser_ops.models import Crawl
from django_browser_ops.signals import crawl_finished
from django_browser_ops.testing import fake_browser, perform_waiting
from tests.support.waiting import until

HOW_TO = Path(__file__).parents[2] / "docs/how-to/use-other-queues.md"
CELERY, TASKS = re.findall(r"```python\n(.*?)```", HOW_TO.read_text(encoding="utf-8"), re.DOTALL)
URL = "https://docs.example.com/"
PAGES = {URL: "<title>Home</title><a href='/b'>Next</a>", f"{URL}b": "<title>B</title>More"}


@pytest.fixture
def load(transactional_db, tmp_path, monkeypatch):
    """Import an example as a module, whose ``titles`` are those of the pages that it has saved."""

    def load(code):
        saving = "titles = []\ndef save_page(result): titles.append(result.data['title'])\n"
        (tmp_path / "site_tasks.py").write_text(code + saving)
        monkeypatch.syspath_prepend(tmp_path)
        return import_module("site_tasks")

    with fake_browser(PAGES):
        yield load
    crawl_finished.disconnect(sys.modules.pop("site_tasks").hand_over)


@pytest.mark.slow
def test_a_celery_task_starts_one_crawl_and_another_gets_its_pages(load, monkeypatch):
    # Celery's Django support would run the site's checks, and its logging set-up outlives a test.
    app = Celery(broker="memory://", fixups=[])
    app.conf.update(
        broker_transport_options={"polling_interval": 0.01}, worker_hijack_root_logger=False
    )
    app.set_default()
    tasks = load(CELERY)
    for _ in range(2):
        tasks.read_site.apply([URL], task_id="delivered-twice").get()
    perform_waiting()
    assert (Crawl.objects.count(), tasks.titles) == (1, [])

    with start_worker(app, perform_ping_check=False):
        until(lambda: tasks.titles == ["Home", "B"])


def test_a_django_task_starts_a_crawl_and_another_gets_its_pages(load):
    package = "django.tasks" if django.VERSION >= (6, 0) else "django_tasks"
    tasks = load(TASKS.replace("django.tasks", package))

    assert tasks.read_site.enqueue(URL).errors == []
    perform_waiting()
    assert tasks.titles == ["Home", "B"]
