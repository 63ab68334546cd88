from datetime import timedelta

import pytest
from django.utils import timezone

from django_browser_ops import watch
from django_browser_ops.api.inline_crawls import InlineCrawl
from django_browser_ops.models import Watch
from django_browser_ops.watching import checks
from tests.crawling.pages import OWNER


@pytest.fixture
def start(transactional_db, loopback, site):
    return lambda **arguments: watch(
        **OWNER | {"url": site.url(), "every": 3600, "render": "never"} | arguments
    )


@pytest.fixture
def check(site):
    """Serve a page, and make the watch's next check now."""

    def check(job, *body, **reply):
        if body or reply:
            site.serve("/", *body, **reply)
        Watch.objects.filter(pk=job.pk).update(due_at=timezone.now() - timedelta(seconds=1))
        checks.start_check(job.pk)
        InlineCrawl(job.checks.get(state="running")).perform()
        job.refresh_from_db()

    return check
