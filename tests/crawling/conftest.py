import pytest

from django_browser_ops import crawl
from django_browser_ops.api.inline_crawls import InlineCrawl
from django_browser_ops.crawling import settling
from tests.crawling.pages import OWNER


@pytest.fixture
def crawled(transactional_db, loopback):
    """Perform a crawl in this process, with no delay unless one is given, and return it."""

    def crawled(url=None, *, concurrency=1, **arguments):
        job = crawl(**OWNER | {"url": url, "delay": 0} | arguments)
        InlineCrawl(job).perform(concurrency=concurrency)
        return job

    return crawled


@pytest.fixture
def no_back_off(monkeypatch):
    monkeypatch.setattr(settling, "LONGEST_BACK_OFF", 0)
