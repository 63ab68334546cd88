import pytest

from django_browser_ops import crawl
from django_browser_ops.search.indexer import Indexer
from django_browser_ops.search.model_choice import DEFAULT_MODEL, load_embedder
from django_browser_ops.testing import fake_browser
from tests.search.manual import OWNER, PAGES, URL


@pytest.fixture
def browser(transactional_db, configure):
    configure(SEARCH_MODEL=False)
    with fake_browser(dict(PAGES)) as browser:
        yield browser


@pytest.fixture
def read(browser):
    return lambda **arguments: crawl(**OWNER | {"url": URL, "delay": 0} | arguments).wait()


@pytest.fixture
def index():
    """Do what a worker does."""
    return lambda: Indexer(is_busy=bool, is_stopping=bool).index_waiting()


@pytest.fixture
def embedded(browser, configure, monkeypatch):
    """Use the real model, and list the texts that it is given."""
    configure(SEARCH_MODEL=DEFAULT_MODEL)
    kind = type(load_embedder())
    texts, embed = [], kind.embed
    monkeypatch.setattr(kind, "embed", lambda self, t: texts.append(t) or embed(self, t))
    return texts
