"""The how-to's own code runs under Celery and django.tasks.

Each runs in a process of its own, since a queue's set-up would outlive a test.
"""

import re
import subprocess
import sys
from pathlib import Path

import django
import pytest

from tests.support.processes import environment

pytestmark = pytest.mark.slow

HOW_TO = Path(__file__).parents[2] / "docs/how-to/use-other-queues.md"
CELERY, TASKS = re.findall(r"```python\n(.*?)```", HOW_TO.read_text(encoding="utf-8"), re.DOTALL)

SAVE_PAGE = """
titles = []

def save_page(result):
    titles.append(result.data["title"])
"""
SET_UP = """
import django
django.setup()
from django_browser_ops.models import Crawl
from django_browser_ops.testing import fake_browser, perform_waiting
from tests.support.waiting import until

URL = "https://docs.example.com/"
PAGES = {URL: "<title>Home</title><a href='/b'>Next</a>", f"{URL}b": "<title>B</title>More"}
"""
UNDER_CELERY = """
from celery import Celery
from celery.contrib.testing.worker import start_worker

app = Celery(broker="memory://", broker_transport_options={"polling_interval": 0.01})
app.set_default()
import site_tasks

with fake_browser(PAGES), start_worker(app, perform_ping_check=False):
    site_tasks.read_site.apply_async([URL], task_id="delivered-twice")
    until(Crawl.objects.exists)
    site_tasks.read_site.apply_async([URL], task_id="delivered-twice")
    perform_waiting()
    until(lambda: len(site_tasks.titles) == 2)
"""
UNDER_TASKS = """
import site_tasks

with fake_browser(PAGES):
    site_tasks.read_site.enqueue(URL)
    perform_waiting()
"""
REPORT = "print(Crawl.objects.count(), *site_tasks.titles)"


@pytest.fixture
def run(transactional_db, tmp_path):
    def run(example, script):
        (tmp_path / "site_tasks.py").write_text(example + SAVE_PAGE)
        command = [sys.executable, "-c", SET_UP + script + REPORT]
        return subprocess.check_output(command, env=environment(), cwd=tmp_path, text=True)

    return run


def test_a_celery_task_starts_one_crawl_and_another_gets_its_pages(run):
    assert run(CELERY, UNDER_CELERY) == "1 Home B\n"


def test_a_django_task_starts_a_crawl_and_another_gets_its_pages(run):
    package = "django.tasks" if django.VERSION >= (6, 0) else "django_tasks"

    assert run(TASKS.replace("django.tasks", package), UNDER_TASKS) == "1 Home B\n"
